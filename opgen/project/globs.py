"""Match a path against glob patterns without looking at the disk."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath


def covers(patterns: Iterable[str], path: str) -> bool:
    """Whether a pattern matches the path or one of the folders above it."""
    return any(_matches_start(PurePosixPath(pattern).parts, path.split("/")) for pattern in patterns)


def _matches_start(pattern: Sequence[str], parts: Sequence[str]) -> bool:
    matched = {0}  # how many of the parts the pattern so far can stand for
    for piece in pattern:
        if piece == "**":
            matched = set(range(min(matched), len(parts) + 1))
        else:
            matched = {count + 1 for count in matched if count < len(parts) and fnmatchcase(parts[count], piece)}
        if not matched:
            return False
    return True
