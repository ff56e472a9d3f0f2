"""Print findings, and end a command with the matching exit status."""

import json
import os
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from types import TracebackType

import click

from opgen.base import files
from opgen.base.findings import Finding, Location, OpgenError
from opgen.base.progress import WATCHER
from opgen.base.words import count, one_line, visible
from opgen.cli.progress import ProgressLine

_COLOURS = {"error": "red", "warning": "yellow"}
_SOURCE_WIDTH = 110


class Report:
    """The findings of one command.

    At the end of the `with` block, it adds the findings of any `OpgenError` and exits.
    """

    def __init__(self, style: str = "text", *, strict: bool = False, statistics: bool = False) -> None:
        self.style = style
        self.strict = strict
        self.statistics = statistics  # print a count for each rule in place of the findings
        self.closing = ""  # what the command did
        self._findings: dict[Finding, None] = {}  # in order, and without repeats
        self._progress_line = ProgressLine()

    @property
    def failed(self) -> bool:
        return any(self.strict or finding.severity == "error" for finding in self._findings)

    def add(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            if finding in self._findings:
                continue
            self._findings[finding] = None
            if self.statistics or self.style == "json":  # these are printed at the end
                continue
            self._progress_line.clear()
            if self.style == "github":
                click.echo(_as_annotation(finding))
            else:
                click.echo("\n".join(_as_text(finding)), err=True)

    def progress(self, line: str) -> None:
        """Say what was done, on standard output unless the findings go there."""
        self._progress_line.clear()
        click.echo(visible(line), err=self.style != "text")

    def output(self, text: str) -> None:
        """Print a command's result on standard output."""
        self._progress_line.clear()
        click.echo(text)

    def relay(self, printed: str) -> None:
        """Pass on what the user's code printed, on standard error."""
        if printed:
            self._progress_line.clear()
            click.echo(printed.removesuffix("\n"), err=True)

    def busy(self, label: str) -> None:
        """Show on a terminal what takes time, until something else is printed."""
        self._progress_line.draw(label)

    def tracked(self, paths: Sequence[Path]) -> Iterator[Path]:
        """The paths, while a terminal shows how many are done and which is next. `mapped` does this by itself."""
        self._progress_line.clear()
        for done, path in enumerate(paths):
            self._progress_line.show(done, len(paths), str(path))
            yield path
        self._progress_line.clear()

    def __enter__(self) -> "Report":
        WATCHER.set(self._progress_line)
        return self

    def __exit__(self, _: object, error: BaseException | None, __: TracebackType | None) -> None:
        WATCHER.set(None)
        self._progress_line.clear()
        if isinstance(error, OpgenError):
            self.add(error.findings)
        elif error is not None:
            return
        if self.statistics:
            self._print_statistics()
        elif self.style == "json":
            click.echo(json.dumps([_as_json(finding) for finding in self._findings], indent=2))
        severities = Counter[str](finding.severity for finding in self._findings)
        tally = ", ".join(count(severities[name], name) for name in _COLOURS if severities[name])
        if sentences := [sentence for sentence in (tally, self.closing) if sentence]:
            click.echo(". ".join(sentences) + ".", err=True)
        sys.exit(int(self.failed))

    def _print_statistics(self) -> None:
        counts = Counter(sorted((finding.rule, finding.severity) for finding in self._findings)).most_common()
        if self.style == "json":
            rows = [{"rule": rule, "severity": severity, "count": number} for (rule, severity), number in counts]
            click.echo(json.dumps(rows, indent=2))
            return
        for (rule, severity), number in counts:
            click.echo(f"{number:>5}  {severity:<7}  {rule}")


def _as_text(finding: Finding) -> Iterator[str]:
    label = click.style(f"{finding.severity}[{finding.rule}]", fg=_COLOURS[finding.severity], bold=True)
    yield f"{click.style(_line(str(finding.location)), bold=True)}: {label}: {_line(finding.message)}"
    yield from _excerpt(finding.location)
    if finding.related:
        yield f"  note: compared with {_line(str(finding.related))}"
        yield from _excerpt(finding.related)
    if finding.hint:
        yield f"  {click.style('help', fg='cyan')}: {_line(finding.hint)}"


def _line(text: str) -> str:
    return one_line(text).replace("\t", " ")


def _excerpt(location: Location) -> Iterator[str]:
    """The source line, or the part of a long one around the column, with a caret under it."""
    if not location.source.strip():
        return
    start = max(location.column - _SOURCE_WIDTH // 2, 0) if len(location.source) > _SOURCE_WIDTH else 0
    before = _line(location.source[start : location.column - 1])
    after = _line(location.source[location.column - 1 : start + _SOURCE_WIDTH])
    if start:
        before = f"...{before}"
    if len(location.source) > start + _SOURCE_WIDTH:
        after = f"{after}..."
    indent = sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in before)
    yield f"    {before}{after}".rstrip()
    yield f"    {' ' * indent}{click.style('^', fg='green', bold=True)}"


def _as_json(finding: Finding) -> dict[str, object]:
    def place(location: Location) -> dict[str, object]:
        return {"file": str(location.path), "line": location.line, "column": location.column, "source": location.source}

    return {
        "rule": finding.rule,
        "severity": finding.severity,
        **place(finding.location),
        "message": finding.message,
        "hint": finding.hint,
        "related": finding.related and place(finding.related),
    }


def _as_annotation(finding: Finding) -> str:
    """A workflow command of GitHub Actions."""

    def escaped(text: str, special: str) -> str:
        return "".join(f"%{ord(character):02X}" if character in special else character for character in visible(text))

    place = finding.location
    related = finding.related and replace(finding.related, path=_in_repository(finding.related.path))
    lines = [finding.message, f"compared with {related}" if related else "", finding.hint]
    file = escaped(_in_repository(place.path).as_posix(), "%\n:,")
    message = escaped("\n".join(filter(None, lines)), "%\n")
    return f"::{finding.severity} file={file},line={place.line},col={place.column},title={finding.rule}::{message}"


def _in_repository(path: Path) -> Path:
    """GitHub looks for an annotation's file from the root of the repository, whichever folder the step runs in."""
    current = Path.cwd()
    root = next((folder for folder in (current, *current.parents) if os.path.exists(folder / ".git")), None)
    root = root or files.real(os.environ.get("GITHUB_WORKSPACE", current))  # a checkout without git has no .git
    place = files.real_place(path)
    return place.relative_to(root) if place.is_relative_to(root) else path
