"""Prototypes and functions that an op gained or lost, in whichever file of its build they are."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from opgen.base import files
from opgen.base.findings import Finding, Location
from opgen.cpp.lexer import is_blank, tokens, without_comments
from opgen.diff.change import Change, Delta
from opgen.diff.inventory import Inventory, Registration
from opgen.diff.pairing import Pairing, is_experimental
from opgen.diff.prototypes import changes_between
from opgen.emit import Kind
from opgen.model.definition import Definition
from opgen.project.builds import build_folder
from opgen.siblings.folders import op_folder
from opgen.siblings.registrations import DEF, PROTOTYPE

if TYPE_CHECKING:
    from opgen.siblings.prototype import PrototypeFile


class _OpInTree(NamedTuple):
    type: str
    is_experimental: bool


class RegistrationChanges:
    """Leaves out what the pairing says already, such as the prototype of an op that was removed."""

    def __init__(self, old: Inventory, new: Inventory, pairing: Pairing) -> None:
        self.old = old
        self.new = new
        self.changes: list[Change] = []
        self.left_out: list[Finding] = []
        renamed = [(before, after) for before, after in pairing.pairs if before.op.type != after.op.type]
        self._removed = {_op_in_tree(each, old) for each in [*pairing.removed, *(before for before, _ in renamed)]}
        self._added = {_op_in_tree(each, new) for each in [*pairing.added, *(after for _, after in renamed)]}
        self._compared_prototypes = {
            (after.op.type, folder)
            for before, after in pairing.pairs
            if before.prototype and after.prototype
            for folder in _prototype_folders(after, new)
        }
        unknown = new.version.ops_of_broken_specs
        old_groups, new_groups = self._groups(old), self._groups(new)
        # OP_ADD comes first, since nothing else needs to be said about an op that lost it.
        for op, what in sorted(old_groups | new_groups, key=lambda key: (key[1] != DEF, key)):
            if op.type not in unknown:
                self._compare(op, old_groups[op, what], new_groups[op, what])

    def _groups(self, inventory: Inventory) -> defaultdict[tuple[_OpInTree, str], set[Registration]]:
        groups = defaultdict(set)
        for each in inventory.registrations:
            if each.place not in self.old.unreadable and each.place not in self.new.unreadable:
                groups[_OpInTree(each.op, is_experimental(each.place)), each.what].add(each)
        return groups

    def _compare(self, op: _OpInTree, old: set[Registration], new: set[Registration]) -> None:
        """One that went from a file and came to another has only moved."""
        gone, came, kept = sorted(old - new), sorted(new - old), sorted(old & new)
        for before, after in [*zip(kept, kept, strict=True), *zip(gone, came, strict=False)]:
            if before.what == PROTOTYPE:
                self._compare_prototypes(before, after)
        if op not in self._removed:
            for registration in gone[len(came) :]:
                self._report_loss(op, registration, self._other_in_build(registration, [*kept, *came]))
        if op not in self._added and op.type not in self.old.version.ops_of_broken_specs:
            for registration in came[len(gone) :]:
                self._report_gain(op, registration, self._other_in_build(registration, [*kept, *came[: len(gone)]]))

    def _other_in_build(self, registration: Registration, others: list[Registration]) -> Path | None:
        def folder_of(each: Registration) -> Path:
            return build_folder(self.new.folder / each.place, self.new.version.project)

        for other in others:
            here, there = folder_of(registration), folder_of(other)
            if other.place in self.new.planned or here.is_relative_to(there) or there.is_relative_to(here):
                return self.new.path_of(other)
        return None

    def _report_loss(self, op: _OpInTree, lost: Registration, other: Path | None) -> None:
        if lost.what == PROTOTYPE and other:
            delta = Delta("prototype", f"prototype removed, but {other.as_posix()} still has one")
        elif other:
            return
        elif lost.what == PROTOTYPE:
            delta = Delta("prototype", "prototype removed", breaking=True)
        elif lost.what == DEF:
            delta = Delta("op", f"op removed, because its {DEF} is gone", breaking=True)
            self._removed.add(op)
        else:
            delta = Delta("registration", f"{lost.what} is no longer registered", breaking=True)
        self.changes.append(Change(op.type, self.old.path_of(lost), delta))

    def _report_gain(self, op: _OpInTree, gained: Registration, other: Path | None) -> None:
        if gained.what == PROTOTYPE and other:
            delta = Delta("prototype", f"prototype added, but {other.as_posix()} already has one")
        elif gained.what == PROTOTYPE:
            delta = Delta("prototype", "prototype added")
        elif other:
            return
        elif gained.what == DEF:
            delta = Delta("op", "op added")
            self._added.add(op)
        elif gained.place in self.new.planned:
            return  # the change to the spec says more
        else:
            delta = Delta("registration", f"{gained.what} is now registered")
        self.changes.append(Change(op.type, self.new.path_of(gained), delta))

    def _compare_prototypes(self, before: Registration, after: Registration) -> None:
        if self.old.registrations[before] == self.new.registrations[after]:
            return
        path = self.new.path_of(after)
        old, new = _prototype(before, self.old), _prototype(after, self.new)
        if old and new and (after.op, files.real(path.parent)) not in self._compared_prototypes:
            self.changes += [Change(after.op, path, delta) for delta in changes_between(old.prototype, new.prototype)]
        if old is None or new is None or _differ_in_unread_part(old, new):
            message = f"not compared because opgen cannot read a changed part of the prototype of {after.op}"
            self.left_out.append(Finding("not-compared", Location(path), message, "review this change by hand"))


def _op_in_tree(definition: Definition, inventory: Inventory) -> _OpInTree:
    code = inventory.outputs_of(definition).get(Kind.DEF, definition.path)
    return _OpInTree(definition.op.type, is_experimental(Path(files.relative(code, inventory.folder))))


def _prototype_folders(definition: Definition, inventory: Inventory) -> Iterator[Path]:
    """Where the comparison of two versions of an op looks for its prototype."""
    yield files.real(op_folder(definition.path) / "op_graph")
    if output := inventory.outputs_of(definition).get(Kind.PROTO):
        yield files.real(output.parent)


def _prototype(registration: Registration, inventory: Inventory) -> "PrototypeFile | None":
    from opgen.siblings.prototype import read_prototype  # it brings the C++ parser with it

    code, path = inventory.registrations[registration], inventory.path_of(registration)
    return read_prototype(code, path, registration.op, inventory.version.project.vocabulary)


def _differ_in_unread_part(old: "PrototypeFile", new: "PrototypeFile") -> bool:
    if old.unread != new.unread:
        return True
    return bool(old.unread) and old.prototype == new.prototype and _tokens(old) != _tokens(new)


def _tokens(found: "PrototypeFile") -> list[str]:
    chain = without_comments(found.source)[found.chain.start : found.chain.stop]
    return [token for token in tokens(chain) if not is_blank(token)]
