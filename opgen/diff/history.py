"""Compare a project with itself at a git revision."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

from opgen.base import files
from opgen.base.build_flags import BuildFlags
from opgen.base.findings import Finding, Location, OpgenError
from opgen.base.progress import with_progress
from opgen.diff.change import by_file
from opgen.diff.comparison import Comparison, changed_bindings
from opgen.diff.inventory import MACROS, Inventory
from opgen.diff.pairing import Pair, Pairing, is_experimental, pair
from opgen.diff.read_ahead import Work, read_ahead
from opgen.diff.registrations import RegistrationChanges
from opgen.diff.revision import Revision, UnknownPastError
from opgen.diff.touched import Touched, is_searched
from opgen.diff.versions import PastVersion, ProjectVersion, op_names
from opgen.emit import Kind
from opgen.model.definition import Definition
from opgen.project import sources
from opgen.project.layout import FILE_NAME, Project
from opgen.siblings.folders import DEF_FOLDERS, op_folder


def since(name: str, project: Project, flags: BuildFlags) -> Comparison:
    """Raises `GitError` if the revision cannot be read."""
    with ExitStack() as processes:
        revision = Revision(name, project.root, processes)
        try:
            return _History(revision, project, flags).compare()
        except UnknownPastError as error:  # about the project file, without which nothing can be compared
            return Comparison([], [error.finding])


class _History:
    def __init__(self, revision: Revision, project: Project, flags: BuildFlags) -> None:
        self.revision = revision
        self.project = project
        self.touched = Touched(revision, project)
        self.past = PastVersion(revision, project.root, flags)
        self.today = ProjectVersion(project, flags)
        self.unknown: list[Finding] = []  # about the paths whose history git does not know

    def compare(self) -> Comparison:
        # These only add to `unknown`. Ops may have been removed from them, and no current file would show it.
        hiding_places = [*self.revision.missing_submodules, *self.revision.changed.intersection(self.revision.links)]
        self._with_known_past(path for path in sorted(hiding_places) if is_searched(path, self.project))
        if not (self.unknown or self.past.specs or self.today.specs or self.touched.all_defs):
            sources.project_specs(self.project)  # raises the error that says how to start

        new_specs = self._with_known_past(self.today.specs)
        in_both = sorted(set(new_specs).intersection(self.past.specs))
        unchanged = {path for path in with_progress(in_both) if self._is_unchanged(path)}
        then, now = self.past.project, self.project
        is_read_alike = (then.aclnn, then.vocabulary) == (now.aclnn, now.vocabulary)
        cpp_files = self._with_known_past(self.touched.cpp_files() if is_read_alike else self.touched.all_defs)

        new_paths = [path for path in new_specs if path not in unchanged] + _distinct(cpp_files, self.today)
        old_paths = [path for path in self.past.specs if path not in unchanged] + _distinct(cpp_files, self.past)
        changed = self.touched.changed_code()
        before, after = Inventory(self.past, self.project.root), Inventory(self.today, self.project.root)
        read_ahead(Work(old_paths, new_paths, changed), self.revision, before, after)
        new = self.today.load(with_progress(new_paths))
        old = self.past.load(with_progress(old_paths))

        pairing = pair(old, new, self.project.root, self.project.root)
        not_added, pairing.added = self._search(pairing.added, self.past)
        not_removed, pairing.removed = self._search(pairing.removed, self.today)
        pairs = [*pairing.pairs, *((old, new) for new, old in not_added), *not_removed]
        pairing.pairs = [(self._with_replaced_prototype(old, new), new) for old, new in pairs]
        ops = self._ops_with_outputs_outside_git(old, before) | self._ops_with_outputs_outside_git(new, after)
        self._complete(before, after, ops, changed)
        registrations = RegistrationChanges(before, after, pairing)
        failures = [*self.unknown, *self._failures(pairing), *map(_not_compared, after.unreadable.values())]
        warnings = [
            *self._old_errors(before.unreadable.values()),
            *registrations.left_out,
            *self._nested_projects(),
            *self._unlisted_specs(),
        ]
        bindings = changed_bindings(pairing.pairs, self.past, self.today)
        return Comparison(by_file([*pairing.changes(), *bindings, *registrations.changes]), failures, warnings)

    def _complete(self, before: Inventory, after: Inventory, ops: set[str], changed: list[Path]) -> None:
        """Add the unchanged files, for `ops` and those whose registrations differ. Most changes have no such op."""
        ops = ops | {registration.op for registration in before.registrations.keys() ^ after.registrations.keys()}
        if ops:
            for path in sorted(set(self.touched.code_with(MACROS, ops)).difference(changed)):
                before.add_files([path])
                after.add_files([path])  # straight after, so that the search of the same text is still cached
            for inventory, version in ((before, self.past), (after, self.today)):
                index = _index(version, version.specs)
                inventory.add_outputs(version.load(path for op in sorted(ops) for path in index[op]))

    def _ops_with_outputs_outside_git(self, definitions: list[Definition], inventory: Inventory) -> set[str]:
        return {each.op.type for each in definitions if self._has_outputs_outside_git(each, inventory)}

    def _has_outputs_outside_git(self, definition: Definition, inventory: Inventory) -> bool:
        try:
            for path in inventory.outputs_of(definition).values():
                self.revision.require_known(path)
                if inventory.version.read(path) is None:
                    return True
        except (OpgenError, UnknownPastError):
            return True
        return False

    def _with_known_past(self, paths: Iterable[Path]) -> list[Path]:
        known = []
        for path in paths:
            try:
                self.revision.require_known(path)
            except UnknownPastError as error:
                self.unknown.append(error.finding)
            else:
                known.append(path)
        return known

    def _is_unchanged(self, spec: Path) -> bool:
        is_read_alike = _spec_settings(self.past.project) == _spec_settings(self.project)
        if not is_read_alike or self.touched.has_changed_siblings(spec):
            return False
        with suppress(OpgenError):  # loading the spec reports it
            return self.revision.had(spec, files.read_bytes(spec))
        return False

    def _output_of(self, definition: Definition, kind: Kind) -> Path | None:
        if not definition.is_spec:
            return None
        outputs = self.project.outputs_of(self.project.relative(definition.path), definition.rendering.files)
        return files.shown(self.project.root / outputs[kind]) if kind in outputs else None

    def _with_replaced_prototype(self, old: Definition, new: Definition) -> Definition:
        """A def's prototype may have been in the file that its new spec writes, outside the op's folder."""
        if old.is_spec or old.prototype or not (path := self._output_of(new, Kind.PROTO)):
            return old
        with suppress(OpgenError):  # the search for registrations reports the file
            return self.past.with_prototype_from([path], old)
        return old

    def _search(self, unpaired: list[Definition], other: ProjectVersion) -> tuple[list[Pair], list[Definition]]:
        """The ops that the other version has too, each with its counterpart, and those that it surely lacks.

        An op that seems new may have been in a file that has not changed, such as a def that was just imported.
        """
        if not unpaired:
            return [], []
        index = _index(other, [*other.specs, *self.touched.all_defs])
        found, lacking = [], []
        for definition in with_progress(unpaired):
            if counterpart := self._counterpart(definition, other, index):
                found.append((definition, counterpart))
            elif not other.may_have(definition):
                lacking.append(definition)
        return found, lacking

    def _counterpart(
        self, definition: Definition, other: ProjectVersion, index: dict[str, list[Path]]
    ) -> Definition | None:
        """The same op in the other version, where a spec and a hand-written def may both define it."""
        planned = self._output_of(definition, Kind.DEF)
        paths = [path for path in index.get(definition.op.type, []) if self._may_be_same_op(definition.path, path)]
        paths.sort(key=lambda path: path.parent != definition.path.parent)
        if planned:
            paths = self._with_known_past([planned]) + paths
        for path in paths:
            is_close = path == planned or path.parent == definition.path.parent
            for candidate in other.load([path]):
                # Elsewhere, an op's def for AI Core and its def for AI CPU must not be confused.
                same_engine = bool(candidate.op.socs) == bool(definition.op.socs)
                if candidate.op.type == definition.op.type and (is_close or same_engine):
                    return candidate
        return None

    def _may_be_same_op(self, path: Path, other: Path) -> bool:
        """Whether ops with the same name in two files may be the same op. A copy in another op's folder is not."""
        if sources.is_spec(path) == sources.is_spec(other):
            return path == other
        if path.parent.name in DEF_FOLDERS and other.parent.name in DEF_FOLDERS:
            return op_folder(path) == op_folder(other)
        here, there = (Path(self.project.relative(each)) for each in (path, other))
        return is_experimental(here) == is_experimental(there)

    def _old_errors(self, others: Iterable[Finding]) -> Iterator[Finding]:
        """The old version cannot be fixed, so its errors must not fail the change that fixes them."""
        for finding in chain(*self.past.errors.values(), others):
            if finding.rule != "not-compared":
                message = f"not compared because at {self.revision.name} {finding.message}"
                yield replace(finding, message=message, lenient=True)

    def _nested_projects(self) -> Iterator[Finding]:
        for folder in self.touched.nested_projects():
            message = f"not compared because this folder has or had its own {FILE_NAME}"
            hint = "run 'opgen diff' in that folder too, and list the folder under 'exclude'"
            yield Finding("not-compared", Location(folder), message, hint)

    def _unlisted_specs(self) -> Iterator[Finding]:
        for path in sorted(self.touched.other_specs([*self.past.specs, *self.today.specs])):
            message = f"not compared because this spec does not match {', '.join(self.project.specs)}"
            hint = f"add it to 'specs' or to 'exclude' in {FILE_NAME}"
            yield Finding("not-compared", Location(files.shown(path)), message, hint)

    def _failures(self, pairing: Pairing) -> Iterator[Finding]:
        for found in self.past.errors.values():
            yield from (finding for finding in found if finding.rule == "not-compared")
        taken_over = {(old.path, old.op.type) for old, new in pairing.pairs if new.is_spec}
        for path, found in self.today.errors.items():
            if sources.is_spec(path):
                yield from found
                continue
            old_ops = {(path, definition.op.type) for definition in self.past.load([path])}
            is_replaced_by_specs = bool(old_ops) and old_ops <= taken_over
            if path not in self.past.errors and not is_replaced_by_specs:
                yield from map(_not_compared, found)


def _spec_settings(project: Project) -> tuple[object, ...]:
    """The parts of a project file that can change what an unchanged spec registers."""
    return project.sets, project.aclnn, project.vocabulary, project.files, project.binding, set(project.templates)


def _not_compared(finding: Finding) -> Finding:
    return replace(finding, rule="not-compared", message=f"not compared because {finding.message}")


def _index(version: ProjectVersion, paths: list[Path]) -> defaultdict[str, list[Path]]:
    """The files that seem to define each op."""
    index = defaultdict(list)
    for path in with_progress(paths):
        with suppress(OpgenError, UnknownPastError):  # a file that changed has been reported already
            for name in op_names(version.read(path)):
                index[name].append(path)
    return index


def _distinct(paths: list[Path], version: ProjectVersion) -> list[Path]:
    """One path for each file, although links may give it several."""
    return list({version.real(path): path for path in paths}.values())
