"""Each folder here is a case: some commands, what they print, and the files that they write.

    <case>/input/                  the folder in which the commands run
    <case>/commands.txt            one `opgen ...` command on each line; `#` starts a comment
    <case>/expected/messages.txt   each command with its output, its exit status and the files that it touched
    <case>/expected/files/         every file that is new or changed at the end

To add a case, write its input and its commands. `make refresh` then writes `expected/`. Read it before you commit it.
"""

import shlex
import shutil
from pathlib import Path

import pytest
from support.workspace import Workspace

CASES = sorted(path.parent for path in Path(__file__).parent.glob("*/input"))
REFRESH_HINT = "if the change is intended, run `make refresh`"


def read_commands(case):
    """The arguments of each command."""
    commands = []
    for line in (case / "commands.txt").read_text("utf-8").splitlines():
        if words := shlex.split(line, comments=True):
            assert words[0] == "opgen", f"not an opgen command: {line}"
            commands.append(words[1:])
    assert commands, "the case has no commands"
    return commands


def transcript(ws, arguments):
    """Run one command, and describe all that it did."""
    before = ws.files()
    result = ws.run(*arguments, status=None)
    after = ws.files()
    lines = [f"$ opgen {shlex.join(arguments)}", *result.stdout.splitlines()]
    lines += [f"[stderr] {line}".rstrip() for line in result.stderr.splitlines()]
    for name in sorted(before.keys() | after.keys()):
        if name not in before:
            lines.append(f"[created] {name}")
        elif name not in after:
            lines.append(f"[deleted] {name}")
        elif before[name] != after[name]:
            lines.append(f"[changed] {name}")
    lines.append(f"[exit status {result.exit_code}]")
    return "\n".join(lines).replace(str(ws.root), "<input>") + "\n"


def run_case(ws, case):
    """What the case's `expected/` should hold."""
    shutil.copytree(case / "input", ws.root, dirs_exist_ok=True)
    inputs = ws.files()
    messages = "\n".join(transcript(ws, arguments) for arguments in read_commands(case))
    results = {"messages.txt": messages.encode()}
    for name, content in ws.files().items():
        if inputs.get(name) != content:
            results[f"files/{name}"] = content
    return results


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(ws, case, pytestconfig):
    results = run_case(ws, case)
    expected = Workspace(case / "expected")
    if pytestconfig.getoption("refresh"):
        shutil.rmtree(expected.root, ignore_errors=True)
        for name, content in results.items():
            expected.write(name, content)
    assert sorted(results) == sorted(expected.files()), REFRESH_HINT
    for name, content in results.items():
        assert content.decode() == expected.read(name), f"{name} differs; {REFRESH_HINT}"
