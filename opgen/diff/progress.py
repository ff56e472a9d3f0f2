"""Show how far a comparison is."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from opgen.base.workers import WATCHER

_Item = TypeVar("_Item")


def with_progress(items: Sequence[_Item]) -> Iterator[_Item]:
    """The items, while the command line counts them. `mapped` cannot be used, because git is read by one process."""
    watcher = WATCHER.get()
    for done, item in enumerate(items):
        if watcher:
            watcher.show(done, len(items))
        yield item
    if watcher:
        watcher.clear()
