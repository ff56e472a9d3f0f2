"""Find where hand-written C++ registers an op's inference functions."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from opgen.base.findings import Location
from opgen.base.memory import remembered
from opgen.model.terms import Inference
from opgen.siblings.folders import DEF_FOLDERS, op_folder
from opgen.siblings.registrations import Site, registration_sites

_SUFFIXES = (".cpp", ".cc", ".cxx")
_HOST_FOLDERS = (*DEF_FOLDERS, "op_graph")
_USUAL_FILES = ("{}.cpp", "{}_infershape.cpp", "{}_graph_infer.cpp")
_TEST_NAME = re.compile(r"(?:tests?|ut|st)(?:_.*)?|.*_(?:tests?|unittest|ut)")


class InferenceSite(NamedTuple):
    inference: Inference
    location: Location


def usually_named_files(anchor: Path, name: str) -> Iterator[Path]:
    """The files with an op's usual names near its spec or an output, in a folder that many ops may share."""
    for place in _places(op_folder(anchor)):
        usual = [place + pattern.format(name) for pattern in _USUAL_FILES]
        yield from map(Path, filter(os.path.isfile, usual))


@remembered
def _places(folder: Path) -> list[str]:
    """The folder and those in it for the host, each with a separator at its end."""
    return list(filter(os.path.isdir, [os.path.join(folder, each, "") for each in ("", *_HOST_FOLDERS)]))


@remembered
def files_of_op_folder(folder: Path) -> Sequence[Path]:
    """All the C++ files for the host in an op's own folder, without tests."""
    found: list[Path] = []
    for host_folder in _HOST_FOLDERS:
        for parent, folders, names in os.walk(folder / host_folder):
            folders[:] = sorted(name for name in folders if not _is_ignored(name))
            paths = (Path(parent, name) for name in sorted(names) if name.endswith(_SUFFIXES))
            found += (path for path in paths if not _is_ignored(path.stem))
    return found


def _is_ignored(name: str) -> bool:
    return name.startswith(".") or _TEST_NAME.fullmatch(name) is not None


def read_registrations(source: str, path: Path, op: str) -> list[InferenceSite]:
    """The first registration of each function, outside comments, strings and `#if 0`."""
    if op not in source or ("IMPL_OP" not in source and "INFER_FUNC_REG" not in source):
        return []
    first: dict[str, Site] = {}
    for site in registration_sites(source):
        if site.macro and site.registered.op == op and site.registered.what in Inference.words():
            first.setdefault(site.registered.what, site)
    return [InferenceSite(Inference(what), site.locate(path, source)) for what, site in first.items()]
