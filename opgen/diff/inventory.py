"""What one version registers with CANN: in its C++ files, and in those that its specs are going to write."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from opgen.base import files
from opgen.base.findings import Finding, OpgenError
from opgen.base.mark import REGION_BEGIN
from opgen.diff.versions import Version
from opgen.emit import Kind, emit_file
from opgen.emit.banner import Banner
from opgen.model.definition import Definition
from opgen.project.ownership import outputs_of
from opgen.siblings.registrations import PROTOTYPE, Site, registration_sites

# The macros by which callers reach an op. Others, such as those for tiling data, are part of its implementation.
MACROS = "OP_ADD|REG_OP|IMPL_OP[A-Z_]*|FUNC_REG"
_MACRO = re.compile(rf"(?:{MACROS})\b")
_CPP_KINDS = (Kind.DEF, Kind.PROTO, Kind.INFERSHAPE)
_NOT_SHIPPED = {"stub", "test", "tests", "ut", "st"}


class Registration(NamedTuple):
    op: str
    what: str
    place: Path  # the file, from the version's folder
    number: int = 0  # a file may have several prototypes of an op


class Inventory:
    def __init__(self, version: Version, folder: Path) -> None:
        self.version = version
        self.folder = files.real(folder)
        self.registrations: dict[Registration, str] = {}  # with the code of each prototype
        self.planned: set[Path] = set()  # the places that specs write
        self.unreadable: dict[Path, Finding] = {}  # by place

    def add_files(self, paths: Iterable[Path]) -> None:
        for path in paths:
            place = self._place(path)
            if not _is_shipped(place):
                continue
            try:
                self.registrations.update(_read(self.version.read_long_code(path), place))
            except OpgenError as error:
                self.unreadable[place] = error.findings[0]

    def add_outputs(self, definitions: Iterable[Definition]) -> None:
        """Outputs need not be rendered or committed. Those that are count with their own text too."""
        for definition in definitions:
            for kind, path in self.outputs_of(definition).items():
                place = self._place(path)
                if not files.real(path).is_relative_to(self.folder):
                    continue
                self.planned.add(place)
                with suppress(OpgenError):  # `render` cannot write this output either
                    if REGION_BEGIN not in self.version.read_long_code(path):
                        code = emit_file(kind, definition, Banner("", definition.path.name, path.name))
                        for registration, text in _read(code, place):
                            self.registrations.setdefault(registration, text)

    def outputs_of(self, definition: Definition) -> dict[Kind, Path]:
        """A spec's C++ files, by kind."""
        if not definition.is_spec:
            return {}
        project = self.version.project_of(definition.path)
        outputs = outputs_of(definition, project.relative(definition.path), project)
        return {kind: files.shown(project.root / outputs[kind]) for kind in _CPP_KINDS if kind in outputs}

    def path_of(self, registration: Registration) -> Path:
        return files.shown(self.folder / registration.place)

    def _place(self, path: Path) -> Path:
        return Path(files.relative(self.version.real(path), self.folder))


def _is_shipped(place: Path) -> bool:
    """Tests, stubs and example programs have their own copies of registrations."""
    is_example = "examples" in place.parts and place.name.startswith("test_")
    return not is_example and _NOT_SHIPPED.isdisjoint(place.parent.parts)


def _read(code: str, place: Path) -> Iterator[tuple[Registration, str]]:
    if not _MACRO.search(code):
        return
    sites = list(filter(_is_interface, registration_sites(code)))
    ends = dict(pairwise([*(site.offset for site in sites), len(code)]))
    prototypes: Counter[str] = Counter()
    for site in sites:
        op, what = site.registered
        if what == PROTOTYPE:
            yield Registration(op, what, place, prototypes[op]), code[site.offset : ends[site.offset]]
            prototypes[op] += 1
        else:
            yield Registration(op, what, place), ""


def _is_interface(site: Site) -> bool:
    op, what = site.registered
    is_index = "DataDependency(" in what  # it is known only if it is written as a number
    is_callback = not site.macro
    return bool(op) and not is_index and (is_callback or bool(_MACRO.search(site.macro)))
