"""Compile C++ against the recording stand-ins in tests/include, and run it.

Each program takes a second or more to build, however little it holds. Put many files into one call.
"""

import fcntl
import hashlib
import re
import subprocess
from pathlib import Path

from support.meaning import json_lines, meaning
from support.workspace import ROOT

INCLUDE = ROOT / "tests/include"
FLAGS = ["-std=c++17", "-Wall", "-Wextra", "-Wfloat-conversion", "-Werror", "-DRECORDER_IS_LINKED", f"-I{INCLUDE}"]

# Only this header is precompiled, so that a file which fails to include another one still fails to compile.
_PRECOMPILED = '#include "register/op_def_registry.h"\n'
_INCLUDE_LINE = re.compile(r"^#include .*\n", re.MULTILINE)
_NAMESPACES = ("ge", "ops", "optiling")


class Compiler:
    def __init__(self, cache):
        """Build the stand-ins in the folder `cache`, unless an earlier run or another worker has done it."""
        self._header = cache / "precompiled.h"
        self._recorder = cache / "recorder.o"
        stamp = cache / "digest"
        digest = _digest()
        with (cache / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not stamp.exists() or stamp.read_text() != digest:
                stamp.unlink(missing_ok=True)
                self._header.write_text(_PRECOMPILED)
                _gcc("-x", "c++-header", self._header, "-o", f"{self._header}.gch")
                _gcc("-include", self._header, "-c", INCLUDE / "recorder.cpp", "-o", self._recorder)
                stamp.write_text(digest)

    def run(self, folder, paths, main="", isolated=False):
        """Build the files as one program in `folder`, and return the lines of JSON that it prints.

        With `isolated`, each file is in a namespace of its own, so that two files may define the same name.
        """
        paths = [Path(path).resolve() for path in paths]
        includes = in_own_namespaces(paths) if isolated else "".join(f'#include "{path}"\n' for path in paths)
        (folder / "main.cpp").write_text(f"{includes}int main() {{ {main} }}\n", encoding="utf-8")
        _gcc("-include", self._header, folder / "main.cpp", self._recorder, "-o", folder / "main")
        return meaning(json_lines(subprocess.check_output([folder / "main"]).decode()))


def in_own_namespaces(paths):
    """Code that includes each file in a namespace of its own."""
    # Headers come first, outside of any namespace. Their guards then make the files' own includes do nothing.
    code = "".join(f"namespace {name} {{}}\n" for name in _NAMESPACES)
    for path in paths:
        code += "".join(_INCLUDE_LINE.findall(path.read_text("utf-8")))
    reopened = "".join(f"namespace {name} {{ using namespace ::{name}; }}\n" for name in _NAMESPACES)
    for number, path in enumerate(paths):
        code += f'namespace file{number} {{\n{reopened}#include "{path}"\n}}\n'
    return code


def _digest():
    """What the cached files depend on."""
    digest = hashlib.sha256(subprocess.check_output(["g++", "--version"]))
    digest.update(repr([FLAGS, _PRECOMPILED]).encode())
    for path in sorted(INCLUDE.rglob("*.*")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _gcc(*arguments):
    gcc(*FLAGS, *arguments)


def gcc(*arguments):
    built = subprocess.run(["g++", *arguments], capture_output=True, text=True)
    assert built.returncode == 0, built.stderr[:4000]


def cached(target, sources, flags, make):
    """Call `make(target)`, unless an earlier run or another worker has done it with the same sources and flags."""
    digest = hashlib.sha256(subprocess.check_output(["g++", "--version"]) + repr(flags).encode())
    for source in sources:
        digest.update(source.read_bytes())
    stamp = target.with_name(f"{target.name}.digest")
    with target.with_name(f"{target.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not stamp.exists() or stamp.read_text() != digest.hexdigest():
            stamp.unlink(missing_ok=True)
            make(target)
            stamp.write_text(digest.hexdigest())
    return target
