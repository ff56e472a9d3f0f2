"""Progress is shown on a terminal, and nowhere else."""

import os
import re
import subprocess
import sys
from contextlib import suppress

import pytest
from support.git import commit
from support.workspace import BODY, cpp_def

pty = pytest.importorskip("pty")

ERASE = "\r\x1b[K"


def on_a_terminal(*arguments):
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    command = [sys.executable, "-m", "opgen", *arguments]
    subprocess.run(command, stdout=terminal, stderr=terminal, env=environment, check=True)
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
    drawn, _, closing = on_a_terminal(command).rpartition(ERASE)
    assert re.search(r"\[[01]/2\]", drawn)
    assert "/2]" not in closing
    assert "/2]" not in ws.run(command).output


@pytest.mark.parametrize("command", ["show specs", "show --json specs", "diff specs specs", "diff --against HEAD"])
def test_progress_leaves_the_result_intact(ws, command):
    ws.spec("op: First", name="first")
    commit(ws.root)
    ws.spec("op: Second", name="second")
    ws.spec("op: Third", name="third")
    printed = on_a_terminal(*command.split())
    assert re.search(r"\[0/[23]\]", printed)
    left_on_screen = [line.rpartition(ERASE)[2] for line in printed.split("\r\n")]
    assert "\n".join(left_on_screen) == ws.run(*command.split()).output


def test_init_shows_progress_while_it_reads_defs(ws):
    for name in ("first", "second"):
        ws.write(f"math/{name}/op_host/{name}_def.cpp", cpp_def(BODY))
    drawn, _, closing = on_a_terminal("init").rpartition(ERASE)
    assert "[0/2]" in drawn
    assert closing.startswith("wrote opgen.yaml")
