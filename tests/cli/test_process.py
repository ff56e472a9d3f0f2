"""How the program ends when its surroundings fail."""

import os
import subprocess
import sys

import pytest

from opgen.base.workers import mapped

OPGEN = [sys.executable, "-m", "opgen"]
WAITING_PARENT = """
import os, time
from opgen.base.workers import mapped
os.cpu_count = lambda: 2
results = mapped(time.sleep, [0] * 36 + [2] * 64)
for _ in range(36):  # the parent does the first few itself
    next(results)
print("started", flush=True)
list(results)
"""


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_standard_output_is_a_one_line_error(ws):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = subprocess.run([*OPGEN, "show", ws.spec()], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "opgen: error: No space left on device\n")


def test_characters_that_the_output_encoding_lacks_are_escaped(ws):
    path = ws.spec("attrs: {mode: {type: string, default: 快}}")
    printed = subprocess.check_output([*OPGEN, "show", path], env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert b"\\u5feb" in printed


def test_workers_exit_with_a_killed_parent():
    with subprocess.Popen([sys.executable, "-c", WAITING_PARENT], stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"started\n"
        parent.kill()
        assert parent.communicate(timeout=20)[0] == b""  # this returns once no worker holds the pipe


def exit_in_worker(parent):
    if os.getpid() != parent:
        os._exit(1)


def test_a_worker_that_dies_is_an_error(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    with pytest.raises(ChildProcessError, match="worker"):
        list(mapped(exit_in_worker, [os.getpid()] * 64))
