"""Compile one file of inference into a program that the driver runs."""

import json
import os
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from opgen.base.files import read_header
from opgen.cpp.lexer import without_comments
from opgen.native.headers import Headers, find_headers
from opgen.native.pruning import only_inference
from opgen.native.toolchain import STAND_IN, CompileError, Toolchain, first_error

_UNDEFINED = re.compile(r"undefined (?:reference to [`']|symbol: )([\w:]+)")


@dataclass(frozen=True)
class Program:
    source: Path
    executable: Path  # lasts as long as the toolchain


def compile_file(tools: Toolchain, source: Path) -> Program:
    """Raises `CompileError`. Functions that the file only declares are taken from the files beside its headers."""
    folder = Path(tempfile.mkdtemp(dir=tools.folder))
    executable = folder / "inference"
    main = Path(os.path.abspath(source))
    objects: dict[Path, Path] = {}
    own_headers: list[Path] = []
    needed = [main]
    while True:
        for path in needed:
            headers = find_headers(path, tools.flags.include_dirs)
            own_headers += headers.own
            objects[path] = _compile(tools, path, headers, folder / str(len(objects)))
        # The last registration wins, so the file itself comes last.
        inputs = [tools.runtime, *reversed(objects.values())]
        output = tools.run(["-no-pie", "-Wl,--gc-sections", *inputs, "-o", executable])
        if output is None:
            return Program(source, executable)
        undefined = list(dict.fromkeys(_UNDEFINED.findall(output)))
        if not undefined:
            raise first_error(output, main)
        candidates = [path for path in _sources_beside(own_headers) if path not in objects]
        needed = list(dict.fromkeys(filter(None, (_defining(name, candidates) for name in undefined))))
        if not needed:
            raise _not_defined(undefined[0], main)


def _compile(tools: Toolchain, source: Path, headers: Headers, folder: Path) -> Path:
    toolkit = folder / "toolkit"
    toolkit.mkdir(parents=True)
    for name in headers.toolkit:
        (toolkit / name).parent.mkdir(parents=True, exist_ok=True)
        # The def's names are common words, so only a file that asks for them gets them.
        text = f'#include "{STAND_IN / "op_def.h"}"\n' if name.startswith("register/op_def") else ""
        (toolkit / name).write_text(text, encoding="utf-8")
    options = [
        *(f"-I{path}" for path in (toolkit, *headers.folders)),
        *(f"-D{name}={value}" for name, value in tools.flags.defined.items()),
        *(f"-U{name}" for name in sorted(tools.flags.undefined)),
    ]
    compiled = folder / "compiled.o"
    file = source
    if pruned := only_inference(read_header(source) or ""):
        file = folder / "pruned.cpp"
        file.write_text(f"#line 1 {json.dumps(str(source), ensure_ascii=False)}\n{pruned}", encoding="utf-8")
        options.append(f"-iquote{source.parent}")
    output = tools.run([*options, "-include", tools.header, "-c", file, "-o", compiled])
    if output is not None:
        raise first_error(output, source)
    return compiled


def _sources_beside(headers: list[Path]) -> list[Path]:
    """First those with the name of a header, then the others in the same folders."""
    namesakes = [header.with_suffix(suffix) for header in headers for suffix in (".cpp", ".cc")]
    others = [path for header in headers for path in sorted(header.parent.glob("*.cpp"))]
    return [path for path in dict.fromkeys([*namesakes, *others]) if os.path.isfile(path)]


def _defining(qualified_name: str, sources: list[Path]) -> Path | None:
    name = qualified_name.rpartition("::")[2]
    definition = re.compile(rf"[\w>*&]\s*[\s*&:]{name}\s*\([^;{{}}()]*\)\s*(?:const\s*)?[{{:]")
    return next((path for path in sources if definition.search(_code(path))), None)


def _not_defined(qualified_name: str, source: Path) -> CompileError:
    code = _code(source)
    use = re.search(rf"\b{qualified_name.rpartition('::')[2]}\b", code)
    line = code.count("\n", 0, use.start()) + 1 if use else None
    return CompileError(f"'{qualified_name}' is not defined in this file or beside one of its headers", source, line)


def _code(path: Path) -> str:
    return without_comments(read_header(path) or "")
