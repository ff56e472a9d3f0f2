"""Spread work on many files over the machine's cores."""

import os
import signal
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain, pairwise
from typing import TypeVar

from opgen.base.findings import OpgenError
from opgen.base.progress import counted

Item = TypeVar("Item")
Result = TypeVar("Result")

_BATCH = 32  # items sent to a worker at a time
_FIRST_BATCH = 4
_WORTH_A_PROCESS = 32  # items
_MOST_PROCESSES = 4  # each takes memory, and more would wait for the one that prints


def usable_cores() -> int:
    return min(os.cpu_count() or 1, _MOST_PROCESSES)


def mapped(function: Callable[[Item], Result], items: Sequence[Item], *, slow: bool = False) -> Iterator[Result]:
    """Like `map`, and in the same order. Everything that goes in or comes out must be picklable.

    With `slow`, a single item is worth a process.
    """
    return mapped_in_batches(partial(_each, function), items, slow=slow)


def mapped_in_batches(
    function: Callable[[Sequence[Item]], list[Result]],
    items: Sequence[Item],
    *,
    slow: bool = False,
    meanwhile: Callable[[], object] | None = None,
    in_parallel: bool = True,
) -> Iterator[Result]:
    """The same for a function that gets several items, and gives a result for each.

    It can then take them all through one step before the next. The step's code stays in the processor's caches, which
    saves up to a sixth of the time. If there are workers, this process calls `meanwhile` once they have started.
    """
    starts = range(len(items)) if slow else [0, *range(_FIRST_BATCH, len(items), _BATCH)]
    batches = [items[start:end] for start, end in pairwise([*starts, len(items)])]
    workers = min(usable_cores(), len(items) if slow else len(items) // _WORTH_A_PROCESS) if in_parallel else 1
    with closing(_results(function, batches, workers, meanwhile, warm_up=not slow)) as results:
        yield from counted(chain.from_iterable(results), len(items))


def each_attempted(step: Callable[[Item], Result], items: Iterable[Item | OpgenError]) -> list[Result | OpgenError]:
    """One step of a batch. An error takes the place of its item's result, and later steps pass it on."""
    results: list[Result | OpgenError] = []
    for item in items:
        try:
            results.append(item if isinstance(item, OpgenError) else step(item))
        except OpgenError as error:
            results.append(error)
    return results


def _each(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    return [function(item) for item in items]


def _results(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    workers: int,
    meanwhile: Callable[[], object] | None,
    *,
    warm_up: bool,
) -> Generator[Result, None, None]:
    if workers < 2:
        yield from map(function, items)
        return

    if warm_up:  # the workers inherit what this imports and compiles, so that each need not do it again
        yield function(items[0])
        items = items[1:]

    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    pool = ProcessPoolExecutor(workers, initializer=_start_worker)
    try:
        results = pool.map(function, items)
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
