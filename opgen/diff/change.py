"""One difference between two versions of an op."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple


class Delta(NamedTuple):
    """A difference, before it is known which chips it applies to."""

    kind: str
    message: str
    breaking: bool = False


class Change(NamedTuple):
    op: str
    path: Path
    delta: Delta
    socs: tuple[str, ...] = ()  # empty if it applies to the op as a whole

    @property
    def text(self) -> str:
        return f"{', '.join(self.socs)}: {self.delta.message}" if self.socs else self.delta.message


def by_file(changes: Iterable[Change]) -> list[Change]:
    """Sorted by file and op, and without repeats."""
    return sorted(dict.fromkeys(changes), key=lambda change: (change.path, change.op))
