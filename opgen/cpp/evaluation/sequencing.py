"""C++ leaves the order of arguments, and of most operands, to the compiler. Find the cases where the order matters."""

from itertools import pairwise
from typing import NamedTuple

from opgen.cpp.errors import UnsupportedError
from opgen.cpp.evaluation.budget import Budget
from opgen.cpp.evaluation.values import Dict, Ref, Value, Vector

_RESIZING = frozenset(
    {"push_back", "emplace_back", "pop_back", "insert", "emplace", "erase", "assign", "resize", "clear"}
)


class _Access(NamedTuple):
    holder: object  # kept alive, so that its id stays unique
    slot: int | None  # None for the size of a container
    is_change: bool


class Accesses:
    """The variables and containers that were used so far, in order."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._log: list[_Access] = []
        self._last_change = -1

    @property
    def position(self) -> int:
        return len(self._log)

    def read(self, ref: Ref) -> None:
        self._log.append(_Access(ref.holder, ref.index, is_change=False))

    def write(self, ref: Ref) -> None:
        self._last_change = self.position
        self._log.append(_Access(ref.holder, ref.index, is_change=True))

    def call(self, owner: Value, method: str) -> None:
        if isinstance(owner, Vector | Dict):
            if method in _RESIZING:
                self._last_change = self.position
            self._log.append(_Access(owner, None, is_change=method in _RESIZING))

    def require_independent(self, boundaries: list[int]) -> None:
        """Refuse operands of which one changes what another uses. `boundaries` has the positions around each."""
        if self._last_change < boundaries[0]:
            return
        spans = [slice(start, end) for start, end in pairwise(boundaries) if start < end]
        if len(spans) < 2:
            return
        self._budget.spend(items=boundaries[-1] - boundaries[0])
        used: set[tuple[int, int | None]] = set()
        changed: set[tuple[int, int | None]] = set()
        for span in spans:
            uses = {(id(access.holder), access.slot) for access in self._log[span]}
            changes = {(id(access.holder), access.slot) for access in self._log[span] if access.is_change}
            if uses & changed or changes & used:
                raise UnsupportedError(
                    "one operand changes what another uses, and the order of evaluation depends on the compiler"
                )
            used |= uses
            changed |= changes
