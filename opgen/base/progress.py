"""Tell the command line how far a long job is."""

from collections.abc import Collection, Iterable, Iterator
from contextvars import ContextVar
from typing import Protocol, TypeVar

Item = TypeVar("Item")


class Watcher(Protocol):
    def show(self, done: int, total: int) -> None: ...

    def clear(self) -> None: ...


# The command line sets this, so that the layers between need not pass it on.
WATCHER: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def with_progress(items: Collection[Item]) -> Iterator[Item]:
    return counted(items, len(items))


def counted(items: Iterable[Item], total: int) -> Iterator[Item]:
    """The items, while the watcher is told how many are done."""
    watcher = WATCHER.get()
    if watcher and total > 1:
        watcher.show(0, total)
    for done, item in enumerate(items, 1):
        yield item
        if watcher and done < total:
            watcher.show(done, total)
    if watcher:
        watcher.clear()
