"""Match a path against glob patterns without looking at the disk."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath


def covers(patterns: Iterable[str], path: str) -> bool:
    """Whether a pattern matches the path or one of the folders above it."""
    return any(_matched_lengths(PurePosixPath(pattern).parts, path.split("/")) for pattern in patterns)


def matches(patterns: Iterable[str], path: str) -> bool:
    """Whether `glob` would find the path. Its wildcards match neither hidden names nor `..`."""
    parts = path.split("/")
    dotted = [part for part in parts if part.startswith(".")]
    for pattern in patterns:
        pieces = PurePosixPath(pattern).parts
        if all(part in pieces for part in dotted) and len(parts) in _matched_lengths(pieces, parts):
            return True
    return False


def _matched_lengths(pattern: Sequence[str], parts: Sequence[str]) -> set[int]:
    """How many of the leading parts the pattern can match."""
    matched = {0}
    for piece in pattern:
        if piece == "**":
            matched = set(range(min(matched), len(parts) + 1))
        else:
            matched = {count + 1 for count in matched if count < len(parts) and fnmatchcase(parts[count], piece)}
        if not matched:
            break
    return matched
