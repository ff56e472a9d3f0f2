"""Read the ops of the old or the new version from its files."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from opgen.base import files, limits
from opgen.base.build_flags import BuildFlags
from opgen.base.comments import CommentStyle
from opgen.base.findings import Finding, OpgenError, errors
from opgen.base.regions import find_regions
from opgen.base.workers import each_attempted
from opgen.conventions.torch_binding import Binding, NotBound
from opgen.diff.revision import Revision, UnknownPastError, absolute
from opgen.emit import Kind
from opgen.model.definition import Definition
from opgen.model.derive_prototype import derive_prototype
from opgen.project import sources
from opgen.project.bindings import binding_for
from opgen.project.layout import FILE_NAME, Project, distinct_specs
from opgen.project.reg_ops import read_source
from opgen.project.settings import parse_project, project_of
from opgen.rules import review
from opgen.siblings.folders import op_folder, prototype_paths
from opgen.spec.build import read_spec

_BATCH = 32  # files that go through each step together
_CLASS = re.compile(r"\bclass (\w+)")
_OP_NAME = re.compile(r"""(?:\bOP_ADD\s*\(|\bop["']?\s*:)\s*["']?(\w+)""")


def op_names(data: bytes | None) -> set[str]:
    """The ops that a spec or a def seems to define, without parsing it."""
    return set(_OP_NAME.findall(sources.searchable(data or b"")))


def _without_errors(definitions: list[Definition]) -> list[Definition]:
    if found := errors(finding for definition in definitions for finding in review(definition)):
        raise OpgenError(*found)
    return definitions


class Version:
    """The files on disk. Each file is loaded once, and one with errors has no ops."""

    def __init__(self, project: Project, flags: BuildFlags) -> None:
        self.project = project
        self.flags = flags
        self.errors: dict[Path, list[Finding]] = {}
        self.ops_of_broken_specs: set[str] = set()  # what these register is not known
        self.loaded: dict[Path, list[Definition]] = {}
        self._failed_names: set[str] = set()  # the stems and the op types of the files with errors

    def read(self, path: Path) -> bytes | None:
        return files.read_bytes(path) if path.is_file() else None

    def read_code(self, path: Path) -> str | None:
        return files.read_header(path)

    def read_long_code(self, path: Path) -> str:
        """Code that is only searched, such as a header with hundreds of prototypes. A missing file is empty."""
        return read_source(path) if path.is_file() else ""

    def real(self, path: Path) -> Path:
        return files.real(path)

    def glob(self, folder: Path, pattern: str) -> Iterable[Path]:
        return folder.glob(pattern)

    def load(self, paths: Iterable[Path]) -> list[Definition]:
        definitions = []
        remaining = iter(paths)
        while batch := list(islice(remaining, _BATCH)):
            self._load([path for path in dict.fromkeys(batch) if path not in self.loaded])
            definitions += [definition for path in batch for definition in self.loaded[path]]
        return definitions

    def may_have(self, definition: Definition) -> bool:
        """Whether the op may be in a file with errors. If so, it cannot be called added or removed."""
        return definition.name in self._failed_names or definition.op.type in self._failed_names

    def binding_of(self, definition: Definition) -> Binding | NotBound | None:
        if not definition.is_spec:
            return None
        project = self.project_of(definition.path)
        return binding_for(definition, project, project.relative(definition.path), self.read_code)

    def _load(self, paths: list[Path]) -> None:
        reviewed = each_attempted(_without_errors, each_attempted(self._parse, paths))
        results = each_attempted(lambda definitions: list(map(self._with_prototype, definitions)), reviewed)
        for path, result in zip(paths, results, strict=True):
            self.loaded[path] = [] if isinstance(result, OpgenError) else result
            if isinstance(result, OpgenError):
                self._add_failure(path, result)

    def _add_failure(self, path: Path, error: OpgenError) -> None:
        self.errors[path] = errors(error.findings) or list(error.findings)
        self._failed_names.add(path.stem.removesuffix("_def"))
        with suppress(OpgenError):
            names = op_names(self.read(path))
            self._failed_names |= names
            if sources.is_spec(path):
                self.ops_of_broken_specs |= names

    def _parse(self, path: Path) -> list[Definition]:
        return sources.load(path, self.project_of(path), self.flags)

    def project_of(self, path: Path) -> Project:
        return project_of(path, self.project)

    def _with_prototype(self, definition: Definition) -> Definition:
        """The definition with the prototype that its spec writes, or else with the hand-written one."""
        has_kind = Kind.PROTO in self.project_of(definition.path).files or Kind.PROTO in definition.rendering.files
        if definition.is_spec and has_kind and Kind.PROTO not in definition.rendering.skip:
            return replace(definition, prototype=derive_prototype(definition))
        paths = prototype_paths(op_folder(definition.path) / "op_graph", definition.name, self.glob)
        return self.with_prototype_from(paths, definition)

    def with_prototype_from(self, paths: list[Path], definition: Definition) -> Definition:
        from opgen.siblings.prototype import find_prototype  # it brings the C++ parser with it

        found = find_prototype(paths, definition.op.type, self.read_code, definition.vocabulary)
        return replace(definition, prototype=found.prototype) if found else definition


class ProjectVersion(Version):
    """A project as it is in the working tree.

    The ops that were generated from its specs are left out of its C++ files.
    """

    @cached_property
    def specs(self) -> list[Path]:
        return self.project.find_specs()

    def project_of(self, path: Path) -> Project:
        return self.project

    def _parse(self, path: Path) -> list[Definition]:
        if path.suffix.lower() in sources.DEF_SUFFIXES:
            definitions = self._hand_written_ops(path)
        else:
            text, project = self._spec_text(path), self.project
            definitions = [read_spec(text, path, project.sets, project.kinds, project.header, project.vocabulary)]
        return [sources.with_aclnn(definition, self.project, self.read_code) for definition in definitions]

    def _spec_text(self, path: Path) -> str:
        return files.read_text(path)

    def _hand_written_ops(self, path: Path) -> list[Definition]:
        if not sources.adds_an_op(sources.searchable(self.read(path) or b"")):
            return []
        code = self.read_code(path) or ""
        if sources.generating_specs(code, path, self.project):
            return []

        from opgen.cpp.read import read_defs  # it loads slowly, and most changes have no hand-written def

        generated = set()
        for region in find_regions(code, path, CommentStyle.CPP):
            if region.spec:
                generated.update(_CLASS.findall(code[region.start : region.end]))
        definitions = read_defs(code, path, self.read_code, self.flags, self.project.vocabulary)
        return [definition for definition in definitions if definition.op.type not in generated]


class PastVersion(ProjectVersion):
    """A project at a git revision, read with its project file of that time."""

    def __init__(self, revision: Revision, root: Path, flags: BuildFlags) -> None:
        settings = files.shown(root / FILE_NAME)
        super().__init__(parse_project(files.decode(revision.read(settings) or b"", settings), root), flags)
        self.revision = revision

    def read(self, path: Path) -> bytes | None:
        return self.revision.read(path)

    def read_code(self, path: Path) -> str | None:
        try:
            data = self.read(path)
        except UnknownPastError as error:
            if error.path in self.revision.missing_submodules:
                raise OpgenError(error.finding) from None
            return files.read_header(path)  # a header that git does not track has no other version
        return None if data is None else files.decode(data, path, "replace")

    def read_long_code(self, path: Path) -> str:
        try:
            return files.decode(self.read(path) or b"", path, "replace", limits.DATA_FILE_BYTES)
        except UnknownPastError:  # a file that git does not track has no other version
            return super().read_long_code(path)

    def real(self, path: Path) -> Path:
        return self.revision.real(path)

    def glob(self, folder: Path, pattern: str) -> Iterable[Path]:
        return self.revision.glob(absolute(folder), pattern)

    @cached_property
    def specs(self) -> list[Path]:
        """Like `Project.find_specs`."""
        project = self.project
        found = {files.shown(path) for pattern in project.specs for path in self.revision.glob(project.root, pattern)}
        own = (path for path in found if not project.excludes(path) and not project.is_nested(path))
        return distinct_specs(own, self.real)

    def _spec_text(self, path: Path) -> str:
        return files.decode(self.read(path) or b"", path)
