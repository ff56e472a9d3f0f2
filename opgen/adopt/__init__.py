"""The ways to get a first spec: `import` and `new`."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from opgen.base.findings import Finding


class Console(NamedTuple):
    """How a command tells the user what happens, while it works."""

    say: Callable[[str], None]
    report: Callable[[Sequence[Finding]], None]
