"""Spread work on many files over the machine's cores."""

import os
import signal
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from typing import TypeVar

from opgen.base.progress import counted

Item = TypeVar("Item")
Result = TypeVar("Result")

_BATCH = 16  # items sent to a worker at a time
_WORTH_A_PROCESS = 32  # items
_MOST_PROCESSES = 4  # each takes memory, and more would wait for the one that prints


def usable_cores() -> int:
    return min(os.cpu_count() or 1, _MOST_PROCESSES)


def mapped(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    *,
    slow: bool = False,
    meanwhile: Callable[[], object] | None = None,
) -> Iterator[Result]:
    """Like `map`, and in the same order. Everything that goes in or comes out must be picklable.

    With `slow`, a single item is worth a process. If there are workers, this process calls `meanwhile` once they
    have started.
    """
    with closing(_results(function, items, meanwhile, slow=slow)) as results:
        yield from counted(results, len(items))


def _results(
    function: Callable[[Item], Result], items: Sequence[Item], meanwhile: Callable[[], object] | None, *, slow: bool
) -> Generator[Result, None, None]:
    workers = min(usable_cores(), len(items) if slow else len(items) // _WORTH_A_PROCESS)
    if workers < 2:
        yield from map(function, items)
        return

    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    pool = ProcessPoolExecutor(workers, initializer=_start_worker)
    try:
        results = pool.map(function, items, chunksize=1 if slow else _BATCH)
        if meanwhile:
            meanwhile()
        yield from results
    except BrokenExecutor:
        raise ChildProcessError("a worker process was killed, perhaps because memory ran out") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    # Ctrl-C reaches every process. The workers ignore it, and the parent shuts them down.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A parent that is killed cannot stop its workers, and they would keep its output pipes open for ever."""
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
