"""The `opgen` program."""

import gc
import io
import os
import sys


def run() -> None:
    if sys.getfilesystemencoding() != "utf-8":
        _restart_in_utf8_mode()
    # A short run creates few reference cycles, but searching for them, mostly at exit, takes a tenth of its time.
    gc.set_threshold(100_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # the terminal's encoding may lack a character
    from opgen.cli import main

    try:
        main(prog_name="opgen")
    except OSError as error:  # a failure that is not about one of the user's files, such as a full standard output
        _discard_output()
        sys.exit(f"opgen: error: {error.strerror or error}")
    finally:
        gc.freeze()


def _restart_in_utf8_mode() -> None:
    """The names of files are part of what opgen writes, so they must not be decoded according to the locale.

    Python chooses that encoding once, when it starts. A terminal keeps its own encoding.
    """
    if os.isatty(1):
        os.environ.setdefault("PYTHONIOENCODING", sys.stdout.encoding)
    os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


def _discard_output() -> None:
    """Python flushes standard output on exit, which would fail again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


if __name__ == "__main__":
    run()
