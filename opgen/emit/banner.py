"""What stands on top of every output."""

from typing import NamedTuple

from opgen.base.mark import mark


class Banner(NamedTuple):
    header: str
    spec: str  # from the project's root
    file_name: str

    @property
    def mark(self) -> str:
        return mark(self.spec)
