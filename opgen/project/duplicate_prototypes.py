"""Ops that have more than one `REG_OP` in one build."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from opgen.base import files
from opgen.base.findings import Finding, Location, OpgenError
from opgen.model.prototype import Prototype, first_difference
from opgen.project.builds import Build
from opgen.project.duplicates import Duplicate, StatedOp
from opgen.project.layout import Project
from opgen.project.reg_ops import RegOp, read_reg_ops, read_source, reg_ops_in
from opgen.rules.drift.common import not_compared
from opgen.siblings.folders import op_folder

RULE = "duplicate-prototype"


def duplicate_prototypes(ops: Sequence[StatedOp]) -> Iterator[Duplicate]:
    """A finding for each `REG_OP` besides an op's own. It reads the same for a def and for the spec made from it."""
    by_build: dict[Build, list[StatedOp]] = {}
    for op in ops:
        if RULE not in op.allowed:
            by_build.setdefault(op.build, []).append(op)
    for build, members in by_build.items():
        found = reg_ops_in(build, members[0].project, {op.type for op in members})
        for cause in found.unreadable:
            yield Duplicate(members[0], not_compared(cause.location, cause.message, cause.hint))
        for op in members:
            reg_ops = _own_first(op, found.by_op.get(op.type, []))
            for other in reg_ops[1:]:
                if finding := _finding(op, reg_ops[0], other):
                    yield Duplicate(op, finding)


def _own_first(op: StatedOp, reg_ops: list[RegOp]) -> list[RegOp]:
    """An op's own prototype is the one that its spec renders, or else the one in its folder."""
    folder = op_folder(op.code or op.source)

    def distance(reg_op: RegOp) -> tuple[bool, bool, bool]:
        path = files.real(reg_op.location.path)
        return (path != op.prototype, not files.is_inside(path, folder), path.parent.name != "op_graph")

    ordered = sorted(reg_ops, key=distance)
    if op.prototype and ordered and files.real(ordered[0].location.path) != op.prototype:
        return [_rendered(op.type, op.prototype), *ordered]
    return ordered


def _rendered(op: str, path: Path) -> RegOp:
    """A spec's prototype that the search did not find. It has an unusual path, or is not rendered yet."""
    shown = files.shown(path)
    with suppress(OpgenError):
        for reg_op in read_reg_ops(read_source(path), shown):
            if reg_op.op == op:
                return reg_op
    return RegOp(op, Location(shown), guard=None)


def _finding(op: StatedOp, own: RegOp, other: RegOp) -> Finding | None:
    remedy = "delete one of the two"
    if op.prototype:
        remedy += ", or add 'skip: [proto]' to the spec"
    hint = f"the first is in {own.location.path}; {remedy}"
    if own.guard and own.guard == other.guard and own.location.path != other.location.path:
        first, second = _declared(own, op.project), _declared(other, op.project)
        if first and second and first_difference(first, second) is None:
            return None  # the compiler takes one copy, and it does not matter which
        hint = f"it differs from {own.location.path}, and {own.guard} hides whichever comes second; {remedy}"
    return Finding(RULE, op.location, f"{op.type} has a second REG_OP in the same build", hint, other.location)


def _declared(reg_op: RegOp, project: Project) -> Prototype | None:
    from opgen.siblings.prototype import read_prototype  # it brings the C++ parser with it

    path = reg_op.location.path
    file = read_prototype(read_source(path), path, reg_op.op, project.vocabulary)
    return file.prototype if file else None
