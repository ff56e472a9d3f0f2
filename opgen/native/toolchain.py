"""The user's C++ compiler, and what it builds once for a whole run."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from opgen.base.build_flags import NO_FLAGS, BuildFlags
from opgen.base.workers import usable_cores

STAND_IN = Path(__file__).with_name("stand_in")
DRIVER = Path(__file__).with_name("driver")

_OPTIONS = ("-std=c++17", "-O0", "-g1", "-w", "-pipe", "-fno-pie", "-ffunction-sections", "-D_GLIBCXX_ASSERTIONS")
_MOST_SECONDS = 300
_ERROR = re.compile(r"^(?P<path>.+?):(?P<line>\d+):(?:\d+:)? (?:fatal )?error: (?P<message>.*)", re.MULTILINE)


class NoCompiler(Exception):
    """There is no compiler, or it cannot build the stand-in."""


class CompileError(Exception):
    def __init__(self, message: str, path: Path, line: int | None = None) -> None:
        super().__init__(message, path, line)
        self.message = message
        self.path = path
        self.line = line

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}" if self.line else f"{self.path}: {self.message}"


@dataclass(frozen=True)
class Toolchain:
    """Can be sent to worker processes."""

    compiler: tuple[str, ...]
    flags: BuildFlags
    folder: Path  # temporary

    @property
    def header(self) -> Path:
        """Includes the stand-in. Both g++ and clang++ use the precompiled file beside it."""
        return self.folder / "precompiled.h"

    @property
    def runtime(self) -> Path:
        """The object file of the stand-in and the driver."""
        return self.folder / "runtime.o"

    def run(self, arguments: Sequence[str | Path]) -> str | None:
        """Run the compiler. Returns what it printed if it fails."""
        try:
            result = subprocess.run(
                [*self.compiler, *_OPTIONS, *arguments],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                env={**os.environ, "LC_ALL": "C"},  # its messages are parsed
                timeout=_MOST_SECONDS,
            )
        except subprocess.TimeoutExpired:
            return f"the compiler did not finish in {_MOST_SECONDS} seconds"
        if result.returncode == 0:
            return None
        return result.stderr.strip() or f"the compiler exited with status {result.returncode}"


@contextmanager
def toolchain(flags: BuildFlags = NO_FLAGS) -> Iterator[Toolchain]:
    """Raises `NoCompiler`. All that is compiled with the toolchain is deleted at the end."""
    compiler = find_compiler()
    with tempfile.TemporaryDirectory(prefix="opgen-") as folder:
        tools = Toolchain(compiler, flags, Path(folder))
        _precompile(tools)
        yield tools


def find_compiler() -> tuple[str, ...]:
    if chosen := os.environ.get("CXX", "").strip():
        try:
            command = tuple(shlex.split(chosen))
        except ValueError as error:
            raise NoCompiler(f"CXX is not a valid command: {str(error).lower()}") from None
        if shutil.which(command[0]) is None:
            raise NoCompiler(f"CXX names the compiler '{command[0]}', which was not found")
        return command
    for name in ("g++", "clang++"):
        if shutil.which(name):
            return (name,)
    raise NoCompiler("no C++ compiler was found; install g++ or clang++, or set CXX")


def first_error(output: str, source: Path) -> CompileError:
    """The first error in what the compiler printed for `source`."""
    error = _ERROR.search(output)
    if error is None:
        return CompileError(output.splitlines()[0], source)
    path, line = Path(os.path.normpath(error["path"])), int(error["line"])
    # An error inside a macro or a template of the stand-in is the fault of the line that uses it.
    if path.parent == STAND_IN and (use := re.search(rf"^{re.escape(str(source))}:(\d+):", output, re.MULTILINE)):
        path, line = source, int(use[1])
    return CompileError(error["message"], path, line)


def _precompile(tools: Toolchain) -> None:
    # One translation unit for all sources reads the standard headers only once.
    sources = [*sorted(STAND_IN.glob("*.cpp")), *sorted(DRIVER.glob("*.cpp"))]
    runtime = tools.runtime.with_suffix(".cpp")
    runtime.write_text("".join(f'#include "{source}"\n' for source in sources), encoding="utf-8")
    tools.header.write_text(f'#include "{STAND_IN / "cann.h"}"\n', encoding="utf-8")
    commands: list[list[str | Path]] = [
        ["-x", "c++-header", tools.header, "-o", f"{tools.header}.gch"],
        ["-iquote", STAND_IN, "-c", runtime, "-o", tools.runtime],
    ]
    with ThreadPoolExecutor(usable_cores()) as pool:
        for output in pool.map(tools.run, commands):
            if output is not None:
                reason = first_error(output, runtime).message
                compiler = shlex.join(tools.compiler)
                raise NoCompiler(f"'{compiler}' does not work as g++ or clang++ with C++17: {reason}")
