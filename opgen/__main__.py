"""The `opgen` program."""

import gc


def run() -> None:
    # A short run makes few reference cycles, and looking for them, above all on the way out, is a tenth of its time.
    gc.set_threshold(100_000)
    from opgen.cli import main

    try:
        main(prog_name="opgen")
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
