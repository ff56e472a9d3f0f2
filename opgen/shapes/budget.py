"""The limit on the work of running a rule. A step is about the time that it takes to read one item of a list."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from opgen.base import limits
from opgen.shapes.tree import Source

STEPS_OF_EXPRESSION = 10


class TooMuchWorkError(Exception):
    """opgen gives up. That says nothing about whether the call is valid."""

    source: Source | None = None  # the statement or the condition that was running


class Budget:
    def __init__(self, most: int, purpose: str, outer: "Budget | None" = None) -> None:
        self._most = most
        self._purpose = purpose
        self._outer = outer
        self._spent = 0

    def spend(self, steps: int) -> None:
        self._spent += steps
        if self._spent > self._most:
            raise TooMuchWorkError(f"the shape rule exceeds the limit of {self._most:,} steps for {self._purpose}")
        if self._outer:
            self._outer.spend(steps)


_SHARED: ContextVar[Budget | None] = ContextVar("shared_budget", default=None)


def budget_for_call() -> Budget:
    return Budget(limits.RULE_STEPS, "one call", _SHARED.get())


@contextmanager
def shared_budget() -> Iterator[None]:
    """Also limit the sum of the work of all the calls that are run in this block."""
    token = _SHARED.set(Budget(limits.RULE_STEPS_OF_SPEC, "all calls together"))
    try:
        yield
    finally:
        _SHARED.reset(token)
