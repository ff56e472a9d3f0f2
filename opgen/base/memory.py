"""Ask the disk each question once, during work that only reads."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeVar

Parameters = ParamSpec("Parameters")
Answer = TypeVar("Answer")

_CACHES: ContextVar[dict[object, Callable[..., Any]] | None] = ContextVar("caches", default=None)


@contextmanager
def remembering() -> Iterator[None]:
    """The answers are forgotten when the block ends, since files and the current folder may then change."""
    token = _CACHES.set({})
    try:
        yield
    finally:
        _CACHES.reset(token)


def remembered(function: Callable[Parameters, Answer]) -> Callable[Parameters, Answer]:
    """Like `functools.cache` inside `remembering`. Anywhere else, the function runs every time."""

    @functools.wraps(function)
    def ask(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Answer:
        caches = _CACHES.get()
        if caches is None:
            return function(*arguments, **keywords)
        if function not in caches:
            caches[function] = functools.cache(function)
        answer: Answer = caches[function](*arguments, **keywords)
        return answer

    return ask
