"""The result of `diff`, and the comparison of two files or folders."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from opgen.base.build_flags import BuildFlags
from opgen.base.findings import Finding, in_order
from opgen.base.progress import with_progress
from opgen.diff.change import Change
from opgen.diff.ops import compare
from opgen.diff.pairing import pair
from opgen.diff.versions import Version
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
    if not old_path.is_dir() and not new_path.is_dir() and len(old) == len(new) == 1:
        return Comparison(compare(old[0], new[0]), findings)  # the same op, whatever the two are called
    if findings and not old_path.is_dir() and not new_path.is_dir():
        return Comparison([], findings)
    pairing = pair(old, new, old_path, new_path)
    pairing.removed = [definition for definition in pairing.removed if not after.may_have(definition)]
    pairing.added = [definition for definition in pairing.added if not before.may_have(definition)]
    return Comparison(pairing.changes(), findings)
