"""The names under which a reference function sees the inputs, the attributes and `format_of`."""

import keyword
import symtable
import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence

FORMAT_OF = "format_of"

# These names are part of the generated functions' signatures, so this set must not change. To keep it complete, the
# generated functions that take the parameters use no global but `np`, `_reference` and `_golden`, so no parameter can
# hide a helper.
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


def unused(name: str, parameters: Collection[str]) -> str:
    """`name`, with as many underscores after it as it needs to differ from every parameter."""
    while name in parameters:
        name += "_"
    return name


def formats_keyword(parameters: Collection[str]) -> str:
    """The keyword through which `reference` takes the formats of its inputs, if its body uses `format_of`."""
    return unused("input_formats", parameters)


def uses_format_of(body: str, parameters: Sequence[str]) -> bool:
    """Whether a body calls opgen's `format_of`. A parameter or a variable of that name is the body's own."""
    return FORMAT_OF in body and FORMAT_OF in global_names(body, parameters)


def global_names(body: str, parameters: Sequence[str]) -> set[str]:
    """The names that a body uses and does not define."""
    function = f"def _({', '.join(parameters)}):\n " + body.replace("\n", "\n ")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return set(_globals(symtable.symtable(function, "body", "exec")))


def _globals(scope: symtable.SymbolTable) -> Iterator[str]:
    for child in scope.get_children():
        if isinstance(child, symtable.Function):
            yield from child.get_globals()
        yield from _globals(child)
