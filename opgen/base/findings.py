"""Findings: the problems that opgen reports, and their locations."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from opgen.base.catalog import ERRORS, WARNINGS


@dataclass(frozen=True, order=True)
class Location:
    """A place in a file. Lines and columns count characters from 1, and `source` is the text of the line."""

    path: Path
    line: int = 1
    column: int = 1
    source: str = field(default="", compare=False)

    @classmethod
    def at_offset(cls, path: Path, text: str, offset: int) -> "Location":
        return next(cls.at_offsets(path, text, [offset]))

    @classmethod
    def at_offsets(cls, path: Path, text: str, offsets: Iterable[int]) -> Iterator["Location"]:
        """The offsets are in ascending order, so the lines are counted once."""
        line, counted = 1, 0
        for offset in offsets:
            start, end = text.rfind("\n", 0, offset) + 1, text.find("\n", offset)
            line, counted = line + text.count("\n", counted, start), start
            yield cls(path, line, offset - start + 1, text[start:] if end < 0 else text[start:end])

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}"


@dataclass(frozen=True)
class Finding:
    """One problem. `hint` says how to fix it, and `related` is the other place where two files disagree."""

    rule: str
    location: Location
    message: str
    hint: str = ""
    related: Location | None = None
    lenient: bool = False  # an error that does not stop the current command
    fatal: bool = False  # a warning that is an error here, because the spec asks for what cannot be done

    def __post_init__(self) -> None:
        if self.rule not in ERRORS and self.rule not in WARNINGS:
            raise ValueError(f"{self.rule} is not in the catalog")

    @property
    def severity(self) -> Literal["error", "warning"]:
        return "error" if (self.rule in ERRORS or self.fatal) and not self.lenient else "warning"

    def __str__(self) -> str:
        return f"{self.location}: {self.severity}[{self.rule}]: {self.message}"


class OpgenError(Exception):
    """The work cannot continue. `findings` says why."""

    def __init__(self, *findings: Finding) -> None:
        super().__init__(*findings)
        self.findings = findings

    def __str__(self) -> str:
        return "\n".join(map(str, self.findings))


def errors(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity == "error"]


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """Sorted by place and without repeats."""
    return sorted(dict.fromkeys(findings), key=lambda finding: finding.location)
