"""Which files are compiled together."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from opgen.base import files
from opgen.base.findings import OpgenError
from opgen.base.memory import remembered
from opgen.project.layout import Project
from opgen.siblings.folders import DEF_FOLDERS, PROTOTYPE_FOLDERS

_VARIANT = re.compile(r"experimental|arch\d+")
_CMAKE_PROJECT = re.compile(r"^[ \t]*project[ \t]*\(", re.MULTILINE | re.IGNORECASE)


class Build(NamedTuple):
    """Defs and prototypes with the same build are compiled together."""

    folder: Path
    variants: tuple[str, ...]  # folders such as experimental/, whose ops are built in place of the usual ones


def build_of(code: Path, project: Project) -> Build:
    """The build of a def or a prototype, given its real path. The file need not exist."""
    return Build(build_folder(code, project), variants_of(code, project))


def variants_of(path: Path, project: Project) -> tuple[str, ...]:
    return tuple(filter(_VARIANT.fullmatch, project.relative(path).split("/")[:-1]))


def build_folder(code: Path, project: Project) -> Path:
    """Huawei's CMake builds every <category>/<op>/op_host of a tree together. An msopgen project is built alone."""
    return _build_folder(os.path.dirname(code), str(project.root))


@remembered
def _build_folder(parent: str, root: str) -> Path:
    if os.path.basename(parent) not in (*DEF_FOLDERS, *PROTOTYPE_FOLDERS):
        return Path(parent)
    op = Path(parent).parent
    category = op.parent
    for folder in (op, category):
        if _is_cmake_project(folder):
            return folder
    tree = category.parent
    is_category = files.is_inside(tree, root) or os.path.isfile(category / "CMakeLists.txt")
    return tree if is_category else op


@remembered
def _is_cmake_project(folder: Path) -> bool:
    try:
        return bool(_CMAKE_PROJECT.search(files.read_header(folder / "CMakeLists.txt") or ""))
    except OpgenError:
        return False  # `lint` reports it with the op's other files
