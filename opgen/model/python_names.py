"""What the reader of a kernel's body and the writer of its module agree on: the names that the body sees."""

import keyword
from collections.abc import Iterable

_TAKEN = frozenset({*keyword.kwlist, "__debug__", "np", "kwargs", "_reference", "_golden"})


def parameters(names: Iterable[str]) -> list[str]:
    """The Python name of each input and attribute. One that is taken gains an underscore."""
    names = list(names)
    chosen: list[str] = []
    for name in names:
        if name in _TAKEN or name in chosen:
            while name in _TAKEN or name in chosen or name in names:
                name += "_"
        chosen.append(name)
    return chosen
