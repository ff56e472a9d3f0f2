"""Progress is shown on a terminal, and nowhere else."""

import os
import subprocess
import sys
from contextlib import suppress

import pytest

pty = pytest.importorskip("pty")


def on_a_terminal(*arguments):
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    subprocess.run([sys.executable, "-m", "opgen", *arguments], stderr=terminal, env=environment, check=True)
    os.close(terminal)
    printed = b""
    with suppress(OSError):  # Linux ends a terminal's output with an error
        while chunk := os.read(screen, 4096):
            printed += chunk
    os.close(screen)
    return printed.decode()


@pytest.mark.parametrize("command", ["test", "lint", "render"])
def test_progress_is_drawn_and_then_erased(ws, command):
    for op in ("First", "Second"):
        ws.spec(f"op: {op}\nshapes: y = x\nreference: return x", name=op.lower())
    drawn, _, closing = on_a_terminal(command).rpartition("\r\x1b[K")
    assert "[1/2]" in drawn
    assert "[1/2]" not in closing
    assert "[1/2]" not in ws.run(command).output
