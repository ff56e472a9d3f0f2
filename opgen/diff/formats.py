"""A comparison as text for a terminal, as JSON for CI, and as Markdown for a review."""

import json
from itertools import groupby

from opgen.base.findings import Finding
from opgen.base.markdown import escape
from opgen.base.words import count, one_line
from opgen.diff.comparison import Comparison


def _summary(comparison: Comparison) -> str:
    changes = comparison.changes
    if changes:
        breaking = sum(change.delta.breaking for change in changes)
        summary = f"{count(len(changes), 'change')}, {breaking or 'none'} breaking."
    elif comparison.left_out:
        summary = "No change in what was compared."
    else:
        return "No change in meaning."
    if paths := {finding.location.path for finding in comparison.left_out}:
        summary += f" {count(len(paths), 'path')} left out."
    return summary


def _reason(finding: Finding) -> str:
    return finding.message.removeprefix("not compared because ")


def _text(comparison: Comparison) -> str:
    lines = []
    for (op, path), group in groupby(comparison.changes, lambda change: (change.op, change.path)):
        lines.append(f"{op} ({path})")
        for change in group:
            label = "[breaking] " if change.delta.breaking else ""
            lines.append(f"  {label}{change.text}")
        lines.append("")
    if comparison.left_out:
        lines += ["Left out", *(f"  {each.location.path}: {_reason(each)}" for each in comparison.left_out), ""]
    lines.append(_summary(comparison))
    return "\n".join(map(one_line, lines))


def _markdown(comparison: Comparison) -> str:
    lines = [f"**{_summary(comparison)}**"]
    for (op, path), group in groupby(comparison.changes, lambda change: (change.op, change.path)):
        title = f"{op} ({path.as_posix()})"
        lines += ["", f"### {escape(one_line(title))}", ""]
        for change in group:
            label = "**Breaking:** " if change.delta.breaking else ""
            lines.append(f"- {label}{escape(one_line(change.text))}")
    if comparison.left_out:
        lines += ["", "### Left out", ""]
        for finding in comparison.left_out:
            item = f"{finding.location.path.as_posix()}: {_reason(finding)}"
            lines.append(f"- {escape(one_line(item))}")
    return "\n".join(lines)


def _json(comparison: Comparison) -> str:
    changes = [
        {"op": change.op, "file": str(change.path), "socs": change.socs, **change.delta._asdict()}
        for change in comparison.changes
    ]
    left_out = [{"file": str(finding.location.path), "reason": _reason(finding)} for finding in comparison.left_out]
    return json.dumps({"breaking": comparison.is_breaking, "changes": changes, "left_out": left_out}, indent=2)


FORMATS = {"text": _text, "markdown": _markdown, "json": _json}
