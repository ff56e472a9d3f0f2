"""Move the baseline's entries from imported defs to their specs."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from opgen.base import files
from opgen.base.build_flags import BuildFlags
from opgen.base.selection import Selection
from opgen.base.workers import mapped_in_batches
from opgen.project.baseline import Entry, Home, baseline_text, read_baseline
from opgen.project.gate import Gate
from opgen.project.layout import Project
from opgen.project.linter import all_findings, lint_files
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
    by_home: dict[Home, list[Imported]] = {}
    for imported in imports:
        home = Home.of(imported.spec, project_of(imported.spec, current))
        is_covered = os.path.exists(home.path) and files.real(imported.spec).is_relative_to(home.root)
        if is_covered and home == Home.of(imported.source, project_of(imported.source, current)):
            by_home.setdefault(home, []).append(imported)
    for home, its_imports in by_home.items():
        path = files.shown(home.path)
        as_read = files.read_output(path)
        entries = read_baseline(path).counts
        defs = {home.name_of(imported.source) for imported in its_imports}
        old = Counter({entry: number for entry, number in entries.items() if defs & {entry.file, entry.other_file}})
        if old:
            home.check_writable()
            new = _entries_for_specs(old, its_imports, home, current, flags)
            files.write({path: baseline_text((entries - old) | new)}, expected={path: as_read})
            yield path, new.total()


def _entries_for_specs(
    old: Counter[Entry], imports: Sequence[Imported], home: Home, project: Project, flags: BuildFlags
) -> Counter[Entry]:
    """Lint the files before and after the import. A finding that was not known in the def stays new in the spec."""
    origins = {home.name_of(imported.spec): home.name_of(imported.source) for imported in imports}
    prototypes = {home.name_of(imported.prototype) for imported in imports if imported.prototype}
    involved = {entry.file for entry in old}
    involved |= {entry.other_file for entry in old if entry.rule == "duplicate-op" and entry.other_file}
    successors = (involved - set(origins.values())) | {spec for spec, source in origins.items() if source in involved}
    selection = Selection(select=frozenset(entry.rule for entry in old))
    before = _lint(involved, selection, home, project, flags)
    after = _lint(successors, selection, home, project, flags)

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
    names: Iterable[str], selection: Selection, home: Home, project: Project, flags: BuildFlags
) -> Counter[Entry]:
    paths = [files.shown(home.root / name) for name in sorted(names)]
    paths = [path for path in paths if path.is_file()]
    gate = Gate(paths, selection, accept_all=True)
    results = mapped_in_batches(partial(lint_files, project=project, flags=flags), paths)
    list(all_findings(results, gate, flags))  # what is left are errors in specs, which a baseline cannot hold
    return gate.found(home)
