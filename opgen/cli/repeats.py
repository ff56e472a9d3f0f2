"""Keep the warnings of `import`, `render` and `check` short. `lint` is the command that prints every one."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from opgen.base.catalog import WARNINGS
from opgen.base.findings import Finding
from opgen.base.words import count
from opgen.project.known_findings import KnownWarnings
from opgen.project.layout import Project

_MANY_FILES = 3  # from here on, a warning is printed once
# `lint` does not find these. Each covers several causes, and the hint tells them apart.
_IMPORT_RULES = ("not-adopted", "not-carried-over", "unlisted-spec")
# The same for `import --shapes`. Its hints say where to find the others: --force would overwrite the user's specs.
_SHAPE_RULES = ("shapes-not-adopted", "infershape-checks-differ")


def news(findings: Iterable[Finding], project: Project, style: str) -> list[Finding]:
    """The findings that are not in a baseline, with repeated warnings folded."""
    known = KnownWarnings(project)
    new = [finding for finding in dict.fromkeys(findings) if not known.holds(finding, finding.location.path)]
    return folded(new, style)


def folded(findings: Sequence[Finding], style: str) -> list[Finding]:
    """In text, the first of many warnings of one kind stands for them all. The formats for programs keep each one."""
    if style != "text":
        return list(findings)
    kinds: dict[tuple[str, str], list[Finding]] = {}
    for finding in dict.fromkeys(findings):
        if finding.rule in WARNINGS:
            cause = finding.hint if finding.rule in _IMPORT_RULES + _SHAPE_RULES else ""
            kinds.setdefault((finding.rule, cause), []).append(finding)
    summaries: dict[Finding, Finding] = {}
    for alike in kinds.values():
        file_count = len({finding.location.path for finding in alike})
        if file_count >= _MANY_FILES:
            summaries |= dict.fromkeys(alike, _summary(alike, file_count))
    return list(dict.fromkeys(summaries.get(finding, finding) for finding in findings))


def _summary(alike: Sequence[Finding], file_count: int) -> Finding:
    first = alike[0]
    if first.rule in _IMPORT_RULES:
        how = "to list them all, import again with '--force --format json' before you render"
    elif first.rule == "shapes-not-adopted":
        how = "'--format json' lists them all"
    elif first.rule in _SHAPE_RULES:
        how = "to list them all, run 'opgen test --cpp' before you render"
    else:
        how = f"to list them all, run 'opgen lint . --select {first.rule}'"
    message = f"{first.message} (the first of {len(alike):,} like this, in {count(file_count, 'file')})"
    return replace(first, message=message, hint="; ".join(filter(None, [first.hint, how])))
