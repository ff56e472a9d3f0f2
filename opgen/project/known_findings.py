"""Compare one run of lint with the baselines of its files."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from opgen.base import files
from opgen.base.findings import Finding, OpgenError
from opgen.base.selection import NO_SELECTION, Selection
from opgen.base.words import count
from opgen.project import sources
from opgen.project.baseline import Baseline, BaselineFile, Entry, baseline_text, read_baseline
from opgen.project.layout import Project
from opgen.project.settings import project_of


@dataclass
class _Tally:
    """One baseline, and what the run has found in the files that belong to it."""

    file: BaselineFile
    project: Project
    baseline: Baseline
    found: Counter[Entry] = field(default_factory=Counter)
    linted: set[str] = field(default_factory=set)
    broken: set[str] = field(default_factory=set)  # files with a new error, which may hide their other findings


class BaselineFilter:
    """Hides known findings. With `accept_all`, it hides everything that a baseline can list."""

    def __init__(self, paths: Sequence[Path], selection: Selection, *, accept_all: bool = False) -> None:
        self.hidden = 0
        self._folders = [files.real(path) for path in paths if os.path.isdir(path)]
        self._is_whole_project = not paths
        self._selection = selection
        self._accept_all = accept_all
        self._tallies: dict[BaselineFile, _Tally] = {}

    def mark_linted(self, path: Path, project: Project) -> None:
        tally = self._tally(path, project)
        tally.linted.add(tally.file.name_of(path))

    def new_findings(self, path: Path, project: Project, findings: Iterable[Finding]) -> Iterator[Finding]:
        """Those findings about a spec or def that are selected, and are not in its baseline."""
        tally = self._tally(path, project)
        for finding in self._selection.reported(dict.fromkeys(findings), project.lint):
            entry = tally.file.entry_for(finding, path)
            is_error = finding.severity == "error"
            known = 0
            if not (is_error and sources.is_spec(path)):
                tally.found[entry] += 1
                known = tally.baseline.counts[entry]
                if self._accept_all or tally.found[entry] <= known:
                    self.hidden += 1
                    continue
            if is_error:
                tally.broken.add(entry.file)
            if known:
                note = f"the baseline has {count(known, 'finding')} like this, so the new one may be on another line"
                finding = replace(finding, hint=f"{finding.hint} ({note})".lstrip())
            yield finding

    def unused_entries(self) -> Iterator[Finding]:
        for tally in self._tallies.values():
            if not self._selection.is_on("unused-baseline-entry", tally.project.lint):
                continue
            for entry in tally.baseline.counts - tally.found:
                if self._was_checked(entry, tally):
                    how = "found fewer times than before" if tally.found[entry] else "no longer found"
                    if not self._selection.is_on(entry.rule, tally.project.lint):
                        how = "turned off, so it is not reported"
                    message = f"{entry.rule} is {how} in {entry.file}: {entry.message}"
                    hint = "run the same command with --write-baseline to update the baseline"
                    yield Finding("unused-baseline-entry", tally.baseline.places[entry], message, hint)

    def found(self, file: BaselineFile) -> Counter[Entry]:
        """What the run found in the files of one baseline, known or not."""
        return self._tallies[file].found if file in self._tallies else Counter()

    def write_baselines(self) -> list[Path]:
        """Each baseline gets what the run found, and keeps the old entries that the run did not check."""
        texts = {}
        for file, tally in self._tallies.items():
            file.check_writable()
            old = tally.baseline.counts
            kept = Counter({entry: number for entry, number in old.items() if not self._was_checked(entry, tally)})
            texts[files.shown(file.path)] = baseline_text(kept | tally.found)
        files.write(texts)
        return list(texts)

    def _tally(self, path: Path, project: Project) -> _Tally:
        file = BaselineFile.of(path, project)
        if file not in self._tallies:
            self._tallies[file] = _Tally(file, project, read_baseline(files.shown(file.path)))
        return self._tallies[file]

    def _was_checked(self, entry: Entry, tally: _Tally) -> bool:
        """Whether this run would have found the entry's finding if it were still there."""
        if self._selection.leaves_out(entry.rule):
            return False
        if entry.rule == "duplicate-op" and entry.other_file:
            is_gone = not os.path.lexists(tally.file.root / entry.other_file)
            if not is_gone and not self._covers(entry.other_file, tally):
                return False
        return self._covers(entry.file, tally)

    def _covers(self, name: str, tally: _Tally) -> bool:
        """A folder also covers the defs in it that were deleted, or replaced by specs."""
        if name in tally.linted:
            return name not in tally.broken
        path = files.real(tally.file.root / name)
        if self._is_whole_project:
            return not os.path.lexists(path)
        if os.path.lexists(path) and tally.project.excludes(path):
            return False  # it is only linted when it is named
        return any(map(path.is_relative_to, self._folders))


class KnownWarnings:
    """The warnings that commands other than `lint` leave out. An error stops them even if a baseline lists it."""

    def __init__(self, current: Project) -> None:
        self._current = current
        self._baselines = BaselineFilter((), NO_SELECTION)

    def holds(self, finding: Finding, source: Path) -> bool:
        """Whether the project ignores this finding about a spec or def, or has it in its baseline."""
        if finding.severity == "error":
            return False
        try:
            return not list(self._baselines.new_findings(source, project_of(source, self._current), [finding]))
        except OpgenError:
            return False  # `lint` reports a baseline that cannot be read
