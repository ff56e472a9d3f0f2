"""Ops that are registered twice: for one chip in one build, or under one name in PyTorch."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from opgen.base import files
from opgen.base.build_flags import NO_FLAGS, BuildFlags
from opgen.base.findings import Finding, Location, OpgenError
from opgen.base.mark import marked_spec
from opgen.base.words import listing
from opgen.conventions.torch_binding import Binding
from opgen.emit import Kind
from opgen.model.definition import Definition
from opgen.project import sources
from opgen.project.builds import Build, build_folder, variants_of
from opgen.project.layout import Project

_REGISTERED_NAME = re.compile(r"\bOP_ADD\s*\(\s*(\w+)")


class StatedOp(NamedTuple):
    """An op that a spec or a hand-written def registers."""

    type: str
    targets: frozenset[str]  # its chips and CPU engines
    location: Location
    allowed: frozenset[str]  # the warnings that it silences
    is_spec: bool
    source: Path  # the real path of the spec or def
    code: Path | None  # the real path of the C++ file; a spec may not render one
    prototype: Path | None  # the real path of the prototype, if a spec renders one
    build: Build
    project: Project
    python_name: str  # that of its PyTorch binding; empty if it has none

    @classmethod
    def of(
        cls, definition: Definition, project: Project, outputs: Mapping[str, str] = {}, binding: Binding | None = None
    ) -> "StatedOp":
        """`outputs` are those of a spec."""
        op = definition.op
        source = files.real(definition.path)
        code = _real_output(outputs.get(Kind.DEF), project) if definition.is_spec else source
        return cls(
            op.type,
            targets=frozenset([*op.socs, *op.cpus]),
            location=definition.locate(("op",) if definition.is_spec else ("registration",)),
            allowed=frozenset(definition.allow),
            is_spec=definition.is_spec,
            source=source,
            code=code,
            prototype=_real_output(outputs.get(Kind.PROTO), project),
            build=Build(build_folder(code, project) if code else source.parent, variants_of(source, project)),
            project=project,
            python_name=binding.python_name if binding else "",
        )


class Duplicate(NamedTuple):
    op: StatedOp
    finding: Finding


def duplicate_ops(ops: Sequence[StatedOp], flags: BuildFlags = NO_FLAGS) -> Iterator[Duplicate]:
    """The repeats among some ops and the hand-written defs beside their specs' defs, whatever their order."""
    candidates = [op for op in [*ops, *_defs_beside(ops, flags)] if "duplicate-op" not in op.allowed]
    candidates.sort(key=lambda op: (not op.is_spec, op.source))
    # A file that a spec renders, or soon will, is not a second registration.
    rendered = {(op.code, op.type) for op in ops if op.is_spec}
    first_for_target: dict[tuple[Build, bool, str, str], StatedOp] = {}
    for op in candidates:
        if not op.is_spec and (op.code, op.type) in rendered:
            continue
        keys = [(op.build, op.code is None, op.type, target) for target in sorted(op.targets)]
        earlier = [first_for_target.setdefault(key, op) for key in keys]
        if other := next((each for each in earlier if each is not op), None):
            yield Duplicate(op, _finding(op, other))


def duplicate_bindings(ops: Sequence[StatedOp]) -> Iterator[Duplicate]:
    """PyTorch aborts the process that loads two ops of one name. Copies of an op in separate builds never meet."""
    named: dict[tuple[Path, tuple[str, ...], str], list[StatedOp]] = {}
    for op in sorted((op for op in ops if op.python_name), key=lambda op: op.source):
        earlier = named.setdefault((op.project.root, op.build.variants, op.python_name), [])
        if other := next((each for each in earlier if each.type != op.type or each.build == op.build), None):
            message = f"{op.python_name} is defined twice: here and by {other.location.path}"
            hint = "give one of the specs 'binding: {name: ...}', or list binding under its 'skip'"
            yield Duplicate(op, Finding("duplicate-binding", op.location, message, hint, other.location))
        earlier.append(op)


def _finding(op: StatedOp, other: StatedOp) -> Finding:
    targets = listing(sorted(op.targets & other.targets))
    message = f"{op.type} is registered twice for {targets}: here and by {other.location.path}"
    if op.is_spec:
        hint = "rename one of the ops, or delete one spec"
    elif other.is_spec:
        hint = "if the spec replaces this def, delete the def; otherwise rename one op"
    else:
        hint = "rename one of the ops, or delete one def"
    return Finding("duplicate-op", op.location, message, hint, other.location)


def _real_output(output: str | None, project: Project) -> Path | None:
    """The plan reports a path with a zero byte."""
    return files.real(os.path.join(project.root, output)) if output and "\0" not in output else None


def _defs_beside(ops: Sequence[StatedOp], flags: BuildFlags) -> Iterator[StatedOp]:
    """The hand-written ops that are not among `ops`, but have the name of a spec that renders into their folder."""
    known = {op.code for op in ops}
    specs_by_folder: dict[Path, list[StatedOp]] = {}
    for op in ops:
        if op.is_spec and op.code:
            specs_by_folder.setdefault(op.code.parent, []).append(op)
    for folder, specs in specs_by_folder.items():
        project = specs[0].project
        names = {spec.type for spec in specs}
        for path in _registering_files(folder):
            if path not in known and files.real(path) not in known and not project.excludes(path):
                for definition in _hand_written(files.shown(path), names, project, flags):
                    yield StatedOp.of(definition, project)


def _registering_files(folder: Path) -> Iterator[Path]:
    """The C++ files in a folder that mention OP_ADD."""
    try:
        names = sorted(os.listdir(folder))  # noqa: PTH208  # a `Path` is slow to make
    except OSError:
        return  # nothing has been rendered there yet
    for name in names:
        if name.endswith(sources.DEF_SUFFIXES) and not name.startswith("."):
            path = os.path.join(folder, name)
            with suppress(OpgenError):  # linting that file says why it cannot be read
                if os.path.isfile(path) and b"OP_ADD" in files.read_bytes(path):
                    yield Path(path)


def _hand_written(path: Path, names: set[str], project: Project, flags: BuildFlags) -> Iterable[Definition]:
    """The text is searched first, because parsing C++ is slow and hardly ever needed."""
    try:
        text = files.read_header(path) or ""
        if marked_spec(text) or names.isdisjoint(_REGISTERED_NAME.findall(text)):
            return []
        return [definition for definition in sources.load(path, project, flags) if definition.op.type in names]
    except OpgenError:
        return []  # linting that file says why it cannot be read
