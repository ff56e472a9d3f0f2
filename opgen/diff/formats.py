"""Changes as text for a terminal, as JSON for CI, and as Markdown for a review."""

import json
from collections.abc import Callable, Sequence
from itertools import groupby

from opgen.base.markdown import escape
from opgen.base.words import count, one_line
from opgen.diff.change import Change


def _tally(changes: Sequence[Change]) -> str:
    breaking = sum(change.delta.breaking for change in changes)
    return f"{count(len(changes), 'change')}, {breaking or 'none'} breaking." if changes else "No change in meaning."


def _text(changes: Sequence[Change]) -> str:
    lines = []
    for (op, path), its in groupby(changes, lambda change: (change.op, change.path)):
        lines += [f"{op} ({path})", *(f"  {'[breaking] ' * c.delta.breaking}{c.text}" for c in its), ""]
    return "\n".join(map(one_line, [*lines, _tally(changes)]))


def _markdown(changes: Sequence[Change]) -> str:
    lines = [f"**{_tally(changes)}**"]
    for (op, path), its in groupby(changes, lambda change: (change.op, change.path)):
        lines += ["", f"### {escape(one_line(f'{op} ({path.as_posix()})'))}", ""]
        lines += [f"- {'**Breaking:** ' * change.delta.breaking}{escape(one_line(change.text))}" for change in its]
    return "\n".join(lines)


def _json(changes: Sequence[Change]) -> str:
    entries = [{"op": c.op, "file": str(c.path), "socs": c.socs, **c.delta._asdict()} for c in changes]
    return json.dumps({"breaking": any(change.delta.breaking for change in changes), "changes": entries}, indent=2)


FORMATS: dict[str, Callable[[Sequence[Change]], str]] = {"text": _text, "markdown": _markdown, "json": _json}
