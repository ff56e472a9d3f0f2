"""Move the baseline's entries from imported defs to their specs."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from opgen.base import files
from opgen.base.build_flags import BuildFlags
from opgen.base.selection import Selection
from opgen.project.baseline import BaselineFile, Entry, baseline_text, read_baseline
from opgen.project.known_findings import BaselineFilter
from opgen.project.layout import Project
from opgen.project.linter import lint_files
from opgen.project.settings import project_of

# `lint` compares an op with its prototype only while that is hand-written.
_PROTOTYPE_RULES = ("proto-names", "proto-optionality", "proto-attr-type", "proto-default", "proto-dtypes")


class Imported(NamedTuple):
    source: Path
    spec: Path
    prototype: Path | None  # the one that `render` will write


class _Subject(NamedTuple):
    """What an entry is about. It is the same for a def and its spec, whose messages may differ."""

    rule: str
    files: frozenset[str]


def carry_baselines(imports: Iterable[Imported], current: Project, flags: BuildFlags) -> Iterator[tuple[Path, int]]:
    """Update each baseline that covers both a def and its spec, for the state after `render`.

    Yields each baseline, and how many findings it holds for the specs.
    """
    by_baseline: dict[BaselineFile, list[Imported]] = {}
    for imported in imports:
        baseline = BaselineFile.of(imported.spec, project_of(imported.spec, current))
        is_covered = os.path.exists(baseline.path) and files.real(imported.spec).is_relative_to(baseline.root)
        if is_covered and baseline == BaselineFile.of(imported.source, project_of(imported.source, current)):
            by_baseline.setdefault(baseline, []).append(imported)
    for baseline, its_imports in by_baseline.items():
        path = files.shown(baseline.path)
        as_read = files.read_output(path)
        entries = read_baseline(path).counts
        defs = {baseline.name_of(imported.source) for imported in its_imports}
        old = Counter({entry: number for entry, number in entries.items() if defs & {entry.file, entry.other_file}})
        if old:
            baseline.check_writable()
            new = _entries_for_specs(old, its_imports, baseline, current, flags)
            files.write({path: baseline_text((entries - old) | new)}, expected={path: as_read})
            yield path, new.total()


def _entries_for_specs(
    old: Counter[Entry], imports: Sequence[Imported], baseline: BaselineFile, project: Project, flags: BuildFlags
) -> Counter[Entry]:
    """Lint the files before and after the import. A finding that was not known in the def stays new in the spec."""
    origins = {baseline.name_of(imported.spec): baseline.name_of(imported.source) for imported in imports}
    prototypes = {baseline.name_of(imported.prototype) for imported in imports if imported.prototype}
    involved = {entry.file for entry in old}
    involved |= {entry.other_file for entry in old if entry.rule == "duplicate-op" and entry.other_file}
    successors = (involved - set(origins.values())) | {spec for spec, source in origins.items() if source in involved}
    selection = Selection(select=frozenset(entry.rule for entry in old))
    before = _lint(involved, selection, baseline, project, flags)
    after = _lint(successors, selection, baseline, project, flags)

    known: Counter[tuple[_Subject, str]] = Counter()
    for entry, number in (before & old).items():
        known[_subject(entry, origins), entry.message] += number
    wholly_known = {subject for subject, _ in known} - {_subject(entry, origins) for entry in before - old}
    new: Counter[Entry] = Counter()
    for entry, number in after.items():
        if entry.rule in _PROTOTYPE_RULES and entry.other_file in prototypes:
            continue
        subject = _subject(entry, origins)
        new[entry] = number if subject in wholly_known else min(number, known[subject, entry.message])
    return +new


def _subject(entry: Entry, origins: Mapping[str, str]) -> _Subject:
    return _Subject(entry.rule, frozenset(origins.get(file, file) for file in (entry.file, entry.other_file)))


def _lint(
    names: Iterable[str], selection: Selection, baseline: BaselineFile, project: Project, flags: BuildFlags
) -> Counter[Entry]:
    paths = [files.shown(baseline.root / name) for name in sorted(names)]
    paths = [path for path in paths if path.is_file()]
    baselines = BaselineFilter(paths, selection, accept_all=True)
    # What is left are errors in specs, which a baseline cannot hold.
    list(lint_files(paths, project, baselines, flags, in_parallel=True))
    return baselines.found(baseline)
