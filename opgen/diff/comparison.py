"""The result of `diff`, and the comparison of two files or folders."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from opgen.base import files
from opgen.base.build_flags import BuildFlags
from opgen.base.findings import Finding, in_order
from opgen.base.progress import with_progress
from opgen.diff.binding import binding_changes
from opgen.diff.change import Change, Delta, by_file
from opgen.diff.inventory import Inventory
from opgen.diff.ops import compare
from opgen.diff.pairing import Pair, pair
from opgen.diff.registrations import RegistrationChanges
from opgen.diff.touched import CPP_SUFFIXES
from opgen.diff.versions import Version
from opgen.emit import Kind
from opgen.model.definition import Definition
from opgen.project import sources
from opgen.project.layout import Project


class Comparison(NamedTuple):
    changes: list[Change]
    failures: Sequence[Finding] = ()  # what was left out, and fails the command
    warnings: Sequence[Finding] = ()  # what was left out, and fails it only with --strict

    @property
    def left_out(self) -> list[Finding]:
        return in_order([*self.failures, *self.warnings])

    @property
    def is_breaking(self) -> bool:
        return any(change.delta.breaking for change in self.changes)


def between(old_path: Path, new_path: Path, project: Project, flags: BuildFlags) -> Comparison:
    before, after = Version(project, flags), Version(project, flags)
    old = before.load(with_progress(sources.select([old_path], project)))
    new = after.load(with_progress(sources.select([new_path], project)))
    findings = [finding for version in (before, after) for found in version.errors.values() for finding in found]
    are_files = not old_path.is_dir() and not new_path.is_dir()
    if are_files and len(old) == len(new) == 1:  # the same op, whatever the two are called
        only = old[0], new[0]
        bindings = changed_bindings(_of_specs([only]), before, after)
        return Comparison([*compare(*only), *_skipped_prototype(*only), *bindings], findings)
    if are_files and findings:
        return Comparison([], findings)
    pairing = pair(old, new, old_path, new_path)
    pairing.removed = [definition for definition in pairing.removed if not after.may_have(definition)]
    pairing.added = [definition for definition in pairing.added if not before.may_have(definition)]
    changes = [*pairing.changes(), *changed_bindings(_of_specs(pairing.pairs), before, after)]

    old_code, new_code = _inventory(before, old_path, old), _inventory(after, new_path, new)
    if old_code is None or new_code is None:
        changes += [change for each in pairing.pairs for change in _skipped_prototype(*each)]
        return Comparison(by_file(changes), findings)
    registrations = RegistrationChanges(old_code, new_code, pairing)
    findings += [*old_code.unreadable.values(), *new_code.unreadable.values()]
    return Comparison(by_file([*changes, *registrations.changes]), findings, registrations.left_out)


def changed_bindings(pairs: Iterable[Pair], before: Version, after: Version) -> Iterator[Change]:
    """A binding depends on the project file of each version too."""
    for old, new in pairs:
        for delta in binding_changes(before.binding_of(old), after.binding_of(new)):
            yield Change(new.op.type, new.path, delta)


def _of_specs(pairs: Iterable[Pair]) -> list[Pair]:
    """A def that is given on its own does not show whether its op has a binding."""
    return [(old, new) for old, new in pairs if old.is_spec and new.is_spec]


def _inventory(version: Version, folder: Path, definitions: list[Definition]) -> Inventory | None:
    """None for a file, or for a folder of specs whose defs are elsewhere. These do not show what is registered."""
    if not folder.is_dir():
        return None
    inventory = Inventory(version, folder)
    defs = (inventory.outputs_of(definition).get(Kind.DEF, definition.path) for definition in definitions)
    if not all(files.real(path).is_relative_to(inventory.folder) for path in defs):
        return None
    inventory.add_files(version.project_of(folder).walk(folder, CPP_SUFFIXES, nested=True))
    inventory.add_outputs(definitions)
    return inventory


def _skipped_prototype(old: Definition, new: Definition) -> Iterator[Change]:
    """Two specs alone show only that one of them skips its prototype, and has no hand-written one beside it."""
    if not (old.is_spec and new.is_spec and Kind.PROTO in old.rendering.skip ^ new.rendering.skip):
        return
    if old.prototype and not new.prototype:
        yield Change(new.op.type, new.path, Delta("prototype", "prototype removed", breaking=True))
    elif new.prototype and not old.prototype:
        yield Change(new.op.type, new.path, Delta("prototype", "prototype added"))
