"""The names under which a kernel's body sees the inputs and attributes."""

import keyword
from collections.abc import Iterable

# These names are part of kernels' signatures, so this set must not change. To keep it complete, the generated functions
# that take the parameters use no global but `np`, `_reference` and `_golden`, so no parameter can hide a helper.
_RESERVED = frozenset({*keyword.kwlist, "__debug__", "np", "kwargs", "_reference", "_golden"})


def parameters(names: Iterable[str]) -> list[str]:
    """The Python name of each input and attribute. A name that is reserved or repeated gains underscores."""
    names = list(names)
    chosen: list[str] = []
    for name in names:
        if name in _RESERVED or name in chosen:
            while name in _RESERVED or name in chosen or name in names:
                name += "_"
        chosen.append(name)
    return chosen
