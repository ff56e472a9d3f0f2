"""Run an opgen command in several folders, without the cost of starting opgen, and print each run's cost as JSON.

python tests/bench/warm.py COMMAND WARM_UP_FOLDER FOLDER...

The run in the first folder imports the modules and loads the templates. Each other run is in a fork of this process,
so it gains nothing from the runs before it. A run's output goes to FOLDER.log.
"""

import json
import os
import sys
import time
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from opgen.__main__ import run


def exit_status(command, folder):
    os.chdir(folder)
    sys.argv = ["opgen", *command.split()]
    with Path(f"{folder}.log").open("w", encoding="utf-8") as log, redirect_stdout(log), redirect_stderr(log):
        try:
            run()
        except SystemExit as stop:
            return stop.code
    return 0


def main(command, warm_up_folder, *folders):
    exit_status(command, warm_up_folder)
    for folder in folders:
        start = time.perf_counter()
        process = os.fork()
        if process == 0:
            os._exit(exit_status(command, folder))
        _, status, usage = os.wait4(process, 0)
        if status:
            sys.exit(Path(f"{folder}.log").read_text(encoding="utf-8"))
        print(json.dumps([time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss]), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
