"""A process that runs code which may exit, crash or hang. This is not a sandbox."""

import faulthandler
import io
import multiprocessing
import os
import pickle
import re
import signal
import subprocess
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Generic, NoReturn, TypeVar

from opgen.run.journal import Journal

if sys.platform == "linux":  # a forked worker need not import PyTorch again, but elsewhere forking is not safe
    from multiprocessing.context import ForkProcess as Process
else:
    from multiprocessing.context import SpawnProcess as Process

Result = TypeVar("Result")

_STDIN, _STDOUT, _STDERR = 0, 1, 2
_PRINTED, _STACK, _RESULT = "printed", "stack", "result"
_MOST_PRINTED_BYTES = 1024 * 1024
_SECONDS_TO_WRITE_STACK = 2


class Worker(Generic[Result]):
    """It starts at once, and must be closed."""

    def __init__(self, job: Callable[[], Result]) -> None:
        self._temporary = TemporaryDirectory(prefix="opgen-")
        self._folder = Path(self._temporary.name)
        self.journal = Journal(self._folder / "journal")
        self.process = Process(target=_work, args=(job, self.journal, self._folder))
        self.process.start()

    def close(self) -> None:
        """End the process and all that it started, and delete its files."""
        self.process.kill()
        if sys.platform != "win32" and self.process.pid:
            with suppress(ProcessLookupError, PermissionError):  # nothing is left in its process group
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.join()
        self.process.close()
        self._temporary.cleanup()

    def abort(self) -> None:
        """End the process in a way that makes it write its stack."""
        if self.process.pid:
            os.kill(self.process.pid, signal.SIGABRT)
        self.process.join(_SECONDS_TO_WRITE_STACK)

    def result(self) -> Result | None:
        """What the job returned, if it did."""
        if self.process.exitcode != 0 or not (self._folder / _RESULT).exists():
            return None
        result: Result = pickle.loads((self._folder / _RESULT).read_bytes())
        return result

    def printed(self) -> str:
        """The end of what it wrote to standard output and standard error."""
        with (self._folder / _PRINTED).open("a+b") as file:
            left_out = max(file.tell() - _MOST_PRINTED_BYTES, 0)
            file.seek(left_out)
            text = file.read(_MOST_PRINTED_BYTES).decode(errors="replace")
        return f"({left_out:,} bytes of output are not shown)\n{text}" if left_out else text

    def stack_lines(self, file_name: str) -> list[int]:
        """The lines of a file that were running at a crash or an abort, innermost first."""
        with (self._folder / _STACK).open("a+", errors="replace") as file:
            file.seek(0)
            return [int(line) for line in re.findall(rf'File "{re.escape(file_name)}", line (\d+)', file.read())]


def _work(job: Callable[[], object], journal: Journal, folder: Path) -> NoReturn:
    _redirect_streams(folder / _PRINTED)
    warnings.simplefilter("ignore")
    # A normal exit would wait for threads that the job left running.
    try:
        with _own_process_group(folder), (folder / _STACK).open("w") as stack, journal.recording():
            faulthandler.enable(stack)
            result = job()
            with (folder / _RESULT).open("wb") as file:
                pickle.dump(result, file)
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def _redirect_streams(printed: Path) -> None:
    """For compiled code and other programs too. Nothing is buffered, because a crash would lose it."""
    os.dup2(os.open(os.devnull, os.O_RDONLY), _STDIN)
    os.dup2(os.open(printed, os.O_WRONLY | os.O_CREAT | os.O_APPEND), _STDOUT)
    os.dup2(_STDOUT, _STDERR)
    output = io.FileIO(_STDOUT, "w", closefd=False)
    sys.stdout = sys.stderr = io.TextIOWrapper(output, "utf-8", "backslashreplace", write_through=True)
    sys.stdin = io.TextIOWrapper(io.BufferedReader(_NoInput()), "utf-8")


class _NoInput(io.RawIOBase):
    def readable(self) -> bool:
        return True

    def readinto(self, _: object) -> NoReturn:
        raise OSError("a spec's code cannot read standard input")


@contextmanager
def _own_process_group(folder: Path) -> Iterator[None]:
    """Ctrl-C then reaches only the parent, which can end the whole group.

    If the parent is killed, a shell in the group deletes the worker's folder and ends the group. A thread could not
    do that while C code holds the interpreter.
    """
    parent = multiprocessing.parent_process()
    if sys.platform == "win32" or parent is None:
        yield
        return
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a crash must not leave a core file in the project
    os.setsid()
    script = 'read line; rm -rf -- "$1"; kill -s KILL 0'
    with subprocess.Popen(["/bin/sh", "-c", script, "opgen", folder], stdin=parent.sentinel) as guard:
        try:
            yield
        finally:
            guard.kill()
