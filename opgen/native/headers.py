"""Where the headers of a file are, without the repository's build system."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from opgen.base.files import read_header
from opgen.cpp.lexer import without_comments
from opgen.project.layout import find_root

_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)[">]', re.MULTILINE)
_NOT_SEARCHED = frozenset({"build", "build_out", "examples", "stub", "test", "tests", "third_party"})

# The toolkit's headers. Builds put many of its folders on the include path, so each has several spellings.
_TOOLKIT = re.compile(
    r"""
    (external/)?(ascendc|base|error_manager|exe_graph|graph|op_common|platform|register|runtime|tiling|toolchain)
      /[\w/]+\.h
    | (op_host/)?(util/)?(bfloat16|fp16|const_util|math_util|shape_util|platform_util|opbase_export)\.h
    | (op_host/)?infershape_(broadcast|elewise|reduce)_util\.h
    | log/(log|error_code)\.h
    | (dlog_pub|securec|slog)\.h
    """,
    re.VERBOSE,
)


@dataclass
class Headers:
    """All that a file includes, directly or not. Conditions are ignored, so it may need fewer."""

    own: list[Path] = field(default_factory=list)  # those of the repository
    folders: list[Path] = field(default_factory=list)  # for the include path
    toolkit: set[str] = field(default_factory=set)  # as they are written; the stand-in replaces them


def find_headers(source: Path, include_dirs: tuple[Path, ...]) -> Headers:
    headers = Headers(folders=[folder.absolute() for folder in include_dirs])
    pending = [source]
    while pending:
        includer = pending.pop(0)
        for name in _INCLUDE.findall(without_comments(read_header(includer) or "")):
            if os.path.isfile(includer.parent / name):
                folder = includer.parent
            elif _TOOLKIT.fullmatch(name):
                headers.toolkit.add(name)
                continue
            elif found := _folder_with(name, headers.folders, includer):
                folder = found
                if folder not in headers.folders:
                    headers.folders.append(folder)
            else:
                continue  # a system header, or the compiler will say that it is missing
            header = Path(os.path.normpath(folder / name))
            if header not in headers.own:
                headers.own.append(header)
                pending.append(header)
    return headers


def _folder_with(name: str, known: list[Path], includer: Path) -> Path | None:
    if "." not in name:
        return None
    return next((folder for folder in _candidates(name, known, includer) if os.path.isfile(folder / name)), None)


def _candidates(name: str, known: list[Path], includer: Path) -> Iterator[Path]:
    """Folders that may be on the include path, with the nearest first."""
    yield from known
    root = _repository(includer.parent)
    for folder in includer.parents:
        yield from (folder, folder / "common/inc", folder / "common/include")
        if folder == root:
            break
    matches = [path for path in _headers_by_name(root).get(os.path.basename(name), ()) if path.endswith(f"/{name}")]
    matches.sort(key=lambda path: (-len(os.path.commonpath([path, includer])), len(path), path))
    yield from (Path(path.removesuffix(name)) for path in matches)


def _repository(folder: Path) -> Path:
    """Without git or a project, it is taken to be the op's folder, which is above op_host."""
    checkout = next((parent for parent in (folder, *folder.parents) if os.path.exists(parent / ".git")), None)
    return checkout or find_root(folder) or (folder.parent if folder.name == "op_host" else folder)


@cache
def _headers_by_name(root: Path) -> dict[str, list[str]]:
    headers: dict[str, list[str]] = {}
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if name not in _NOT_SEARCHED and not name.startswith(".")]
        for name in names:
            if name.endswith((".h", ".hpp")):
                headers.setdefault(name, []).append(os.path.join(folder, name))
    return headers
