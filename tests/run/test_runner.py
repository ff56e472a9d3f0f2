"""A spec's code cannot stop the run, or disturb another spec."""

import os
import select
import signal
import subprocess
import sys
import textwrap

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="these use POSIX signals")

HOLDS_THE_INTERPRETER = "__import__('re').match('(a*)*b', 'a' * 99)"


def with_body(ws, body, name="scale", key="reference", more=""):
    code = textwrap.indent(textwrap.dedent(body).strip(), "  ")
    return ws.spec(f"op: {name.title()}\nshapes: y = x\n{key}: |\n{code}\n{more}", name=name)


@pytest.mark.parametrize(
    ("statement", "message", "has_line"),
    [
        ("sys.exit(0)", "raised SystemExit", True),
        ("raise KeyboardInterrupt", "raised KeyboardInterrupt", True),
        ("input()", "cannot read standard input", True),
        ("sys.stdin.buffer.read()", "cannot read standard input", True),
        ("os._exit(0)", "the reference exited with status 0", False),
        ("os.kill(os.getpid(), 9)", "the reference was killed", False),
        ("ctypes.string_at(0)", "the reference crashed with signal 11", True),
        ("os.abort()", "the reference crashed with signal 6", True),
        ("while True: pass", "the reference did not finish within 0.5 s", True),
        (HOLDS_THE_INTERPRETER, "the reference did not finish within 0.5 s", True),
    ],
)
def test_code_that_stops_is_located_with_its_call(ws, statement, message, has_line):
    body = f"import ctypes, os, sys\nif x.ndim == 2:\n    {statement}\nreturn x"
    timeout = ["--timeout", "0.5" if "finish" in message else "60"]
    [finding] = ws.findings("test", with_body(ws, body), *timeout)
    assert finding["rule"] == "kernel-error"
    assert message in finding["message"]
    assert finding["source"].strip() == (statement if has_line else "reference: |")

    case = finding["hint"].partition("'cases':  ")[2]
    harmless = with_body(ws, "assert x.ndim != 2\nreturn x", more=f"cases:\n  {case}")
    assert ws.findings("test", harmless)[0]["message"].startswith("case 'failing_")


def test_a_torch_body_that_crashes_is_named(ws):
    pytest.importorskip("torch")
    path = with_body(ws, "import os\nos.abort()\nreturn x", key="torch", more="reference: return x")
    [finding] = ws.findings("test", path)
    assert (finding["rule"], finding["source"]) == ("torch-error", "  os.abort()")


def test_other_specs_still_run_and_the_output_keeps_its_order(ws):
    with_body(ws, "import os, time\ntime.sleep(0.3)\nprint('last words')\nos._exit(0)", "first")
    with_body(ws, "return x", "second")
    lines = ws.run("test", status=1).output.splitlines()
    assert lines[0] == "last words"
    assert lines[-3] == "specs/first.yaml: failed (its other calls were not run)"
    assert lines[-2].startswith("specs/second.yaml: passed")
    assert lines[-1] == "1 error. 1 of 2 specs passed."


def test_one_spec_cannot_disturb_another(ws, monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 1)
    meddling = """
        import os, threading
        os.chdir("/")
        if not hasattr(np, "meddled"):
            threading.Thread(target=threading.Event().wait).start()
        np.meddled = True
        return x
    """
    with_body(ws, meddling, "first")
    with_body(ws, "assert not hasattr(np, 'meddled')\nreturn x", "second")
    assert "2 of 2 specs passed" in ws.run("test").stderr


def test_the_timeout_is_for_one_call(ws):
    cases = "".join(f"\n  case_{size}: {{inputs: {{x: [77, {size}]}}}}" for size in range(1, 7))
    path = with_body(ws, "import time\ntime.sleep(0.2 * (x.shape[:1] == (77,)))\nreturn x", more=f"cases:{cases}")
    ws.run("test", path, "--timeout", "1")


def test_a_flood_of_output_is_cut(ws):
    path = with_body(ws, "import os\nprint('a' * 3_000_000, 'end')\nos._exit(1)")
    printed = ws.run("test", path, status=1).stderr
    assert printed.startswith("(1,951,429 bytes of output are not shown)")
    assert "a end\n" in printed


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_nothing_is_left_running(ws, monkeypatch, name):
    """The worker and a program that it started hold a named pipe open, so its end shows that both are gone."""
    os.mkfifo("pipe")
    (ws.root / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(ws.root / "temporary"))
    body = f"""
        import subprocess
        pipe = open("pipe", "w")
        subprocess.Popen(["sh", "-c", "echo started; exec sleep 100"], stdout=pipe)
        {HOLDS_THE_INTERPRETER}
    """
    command = [sys.executable, "-m", "opgen", "test", with_body(ws, body)]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as opgen, (ws.root / "pipe").open() as pipe:
        assert pipe.readline() == "started\n"
        opgen.send_signal(signal.Signals[name])
        assert select.select([pipe], [], [], 20)[0]
        assert pipe.read() == ""
        assert b"Traceback" not in opgen.stderr.read()
    assert not list((ws.root / "temporary").iterdir())


def test_a_failure_under_another_seed_says_how_to_repeat_it(ws):
    path = with_body(ws, "assert x.ndim != 2\nreturn x")
    assert "to repeat" not in ws.findings("test", path)[0]["hint"]
    [finding] = ws.findings("test", path, "--seed", "7", "--calls", "50")
    assert finding["hint"].startswith("to repeat this, run `opgen test specs/scale.yaml --calls 50 --seed 7`")


def test_only_the_seed_and_the_number_change_the_calls(ws):
    path = with_body(ws, "print(x.shape)\nreturn x")
    plain = ws.run("test", path).stderr
    assert plain == ws.run("test", path).stderr
    assert plain != ws.run("test", path, "--seed", "1").stderr
    assert len(ws.run("test", path, "--calls", "30").stderr) < len(ws.run("test", path, "--calls", "300").stderr)


@pytest.mark.parametrize("option", ["--calls=0", "--seed=-1", "--timeout=0", "--timeout=nan"])
def test_a_senseless_number_is_refused(ws, option):
    assert option.partition("=")[0] in ws.run("test", option, status=2).stderr
