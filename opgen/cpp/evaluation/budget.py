"""The limits on the work and the memory that evaluating one file may take."""

from opgen.base import limits
from opgen.cpp.errors import LimitError


def check_size(size: int) -> int:
    if not 0 <= size <= limits.CPP_ITEMS:
        raise LimitError(f"a container or string exceeds the limit of {limits.CPP_ITEMS:,} items")
    return size


class Budget:
    """Limits the work on one file. A step is one expression or statement, or copying a few items."""

    ITEMS_PER_STEP = 8

    def __init__(self) -> None:
        self.items_left = limits.CPP_STEPS * self.ITEMS_PER_STEP

    def spend(self, steps: int = 1, items: int = 0) -> None:
        self.items_left -= steps * self.ITEMS_PER_STEP + items
        if self.items_left < 0:
            raise LimitError(f"evaluation exceeds the limit of {limits.CPP_STEPS:,} steps")
