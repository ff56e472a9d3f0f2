"""Measure what a whole process costs, with the worker processes that it waits for."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

OPGEN = [sys.executable, "-m", "opgen"]

# On Linux a process inherits the peak memory of the one that starts it, so a small process does that.
_STARTER = """\
import os, sys, time
start = time.perf_counter()
process = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, 2, 1)])
_, status, usage = os.wait4(process, 0)
print([time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss])
sys.exit(os.waitstatus_to_exitcode(status))
"""
_WARM = Path(__file__).with_name("warm.py")
_RSS_UNITS_PER_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # of the largest process


def cost(command, folder, *, may_find_problems=False):
    starter = [sys.executable, "-S", "-c", _STARTER]
    [only] = _printed_costs([*starter, *command], folder, may_find_problems=may_find_problems)
    return only


def warm_costs(command, warm_up_folder, folders):
    """The cost of an opgen command in each folder, without opgen's start. Its output goes to FOLDER.log."""
    return _printed_costs([sys.executable, _WARM, command, warm_up_folder, *folders], None)


def _printed_costs(command, folder, *, may_find_problems=False):
    environment = dict(os.environ)
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    found_problems = done.returncode == 1 and "Traceback (most recent call last)" not in done.stderr
    if done.returncode and not (may_find_problems and found_problems):
        sys.exit(f"{done.stderr[-2000:]}\nA measured command failed.")
    rows = map(json.loads, done.stdout.splitlines())
    return [Cost(seconds, cpu_seconds, peak / _RSS_UNITS_PER_MEGABYTE) for seconds, cpu_seconds, peak in rows]


def summarised(costs, summary):
    """Such as the median of each figure."""
    return Cost(*map(summary, zip(*costs, strict=True)))


def write_files(folder, texts):
    for name, text in texts.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
