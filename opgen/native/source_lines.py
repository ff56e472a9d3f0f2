"""Find the line of a source file that a stack of code addresses passes through."""

import shutil
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


class SourceLines:
    """Asks addr2line, which is installed with the compiler's linker. Without it, no line is known."""

    def __init__(self, executable: Path, source: Path) -> None:
        self._executable = executable
        self._source = source.resolve()
        self._process: subprocess.Popen[bytes] | None = None
        self._lines: dict[int, int | None] = {}

    def innermost(self, stack: Iterable[int]) -> int | None:
        for address in stack:
            if address not in self._lines:
                self._lines[address] = self._look_up(address)
            if line := self._lines[address]:
                return line
        return None

    def close(self) -> None:
        if self._process:
            self._process.kill()
            with suppress(BrokenPipeError):
                self._process.communicate()

    def _look_up(self, address: int) -> int | None:
        if self._process is None:
            if not shutil.which("addr2line"):
                return None
            self._process = subprocess.Popen(
                ["addr2line", "-e", self._executable],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                bufsize=0,
            )
        assert self._process.stdin
        assert self._process.stdout
        with suppress(BrokenPipeError):
            self._process.stdin.write(b"%x\n" % address)
        # The answer is like "/path/file.cpp:12 (discriminator 1)", or "??:?".
        path, _, rest = self._process.stdout.readline().decode(errors="surrogateescape").rpartition(":")
        line = rest.partition(" ")[0].strip()
        return int(line) if line.isdigit() and Path(path).resolve() == self._source else None
