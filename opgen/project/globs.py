"""Match a path against glob patterns without looking at the disk."""

from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import PurePosixPath

# What is left of a pattern, as its pieces, once a path has matched its start. It is empty if all of it matched.
_Rest = tuple[str, ...]


def covers(patterns: Iterable[str], path: str) -> bool:
    """Whether a pattern matches the path or one of the folders above it."""
    return () in _after_path(tuple(patterns), path)


def may_cover_inside(patterns: Iterable[str], folder: str) -> bool:
    """If not, a search need not test anything that is in the folder."""
    return bool(_after_path(tuple(patterns), folder))


def matches(patterns: Iterable[str], path: str) -> bool:
    """Whether `glob` would find the path. Its wildcards match neither hidden names nor `..`."""
    parts = path.split("/")
    dotted = {part for part in parts if part.startswith(".")}
    rests = _at_start(tuple(pattern for pattern in patterns if dotted.issubset(PurePosixPath(pattern).parts)))
    for part in parts:
        rests = _after_name(rests, part)
    return () in rests


def _after_path(patterns: tuple[str, ...], path: str) -> frozenset[_Rest]:
    """It stops at the first folder that a whole pattern matches, or that none does."""
    rests = _at_start(patterns)
    for part in path.split("/"):
        if not rests or () in rests:
            break
        rests = _after_name(rests, part)
    return rests


@lru_cache(maxsize=64)
def _at_start(patterns: tuple[str, ...]) -> frozenset[_Rest]:
    return frozenset(rest for pattern in patterns for rest in _choices(PurePosixPath(pattern).parts))


@lru_cache(maxsize=1024)  # the paths of a project start with the same few folders
def _after_name(rests: frozenset[_Rest], name: str) -> frozenset[_Rest]:
    left: set[_Rest] = set()
    for rest in filter(None, rests):
        if rest[0] == "**":
            left.update(_choices(rest))
        elif fnmatchcase(name, rest[0]):
            left.update(_choices(rest[1:]))
    return frozenset(left)


def _choices(rest: _Rest) -> Iterator[_Rest]:
    """`**` may also match nothing."""
    yield rest
    while rest[:1] == ("**",):
        rest = rest[1:]
        yield rest
