"""Changes as text for a terminal, as JSON for CI, and as Markdown for a review."""

import json
from collections.abc import Callable, Sequence
from itertools import groupby

from opgen.base.markdown import escape
from opgen.base.words import count, one_line
from opgen.diff.change import Change


def _summary(changes: Sequence[Change]) -> str:
    if not changes:
        return "No change in meaning."
    breaking = sum(change.delta.breaking for change in changes)
    return f"{count(len(changes), 'change')}, {breaking or 'none'} breaking."


def _text(changes: Sequence[Change]) -> str:
    lines = []
    for (op, path), group in groupby(changes, lambda change: (change.op, change.path)):
        lines.append(f"{op} ({path})")
        for change in group:
            label = "[breaking] " if change.delta.breaking else ""
            lines.append(f"  {label}{change.text}")
        lines.append("")
    lines.append(_summary(changes))
    return "\n".join(map(one_line, lines))


def _markdown(changes: Sequence[Change]) -> str:
    lines = [f"**{_summary(changes)}**"]
    for (op, path), group in groupby(changes, lambda change: (change.op, change.path)):
        title = f"{op} ({path.as_posix()})"
        lines += ["", f"### {escape(one_line(title))}", ""]
        for change in group:
            label = "**Breaking:** " if change.delta.breaking else ""
            lines.append(f"- {label}{escape(one_line(change.text))}")
    return "\n".join(lines)


def _json(changes: Sequence[Change]) -> str:
    entries = [
        {"op": change.op, "file": str(change.path), "socs": change.socs, **change.delta._asdict()} for change in changes
    ]
    return json.dumps({"breaking": any(change.delta.breaking for change in changes), "changes": entries}, indent=2)


FORMATS: dict[str, Callable[[Sequence[Change]], str]] = {"text": _text, "markdown": _markdown, "json": _json}
