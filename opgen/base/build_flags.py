"""The compiler flags that decide how a C++ file is read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from opgen.base.words import is_identifier


@dataclass(frozen=True)
class BuildFlags:
    include_dirs: tuple[Path, ...] = ()
    defined: Mapping[str, str] = field(default_factory=dict)  # the text of each macro
    undefined: frozenset[str] = frozenset()

    @classmethod
    def parse(cls, include_dirs: Iterable[Path], defines: Iterable[str], undefines: Iterable[str]) -> "BuildFlags":
        """From the values of -I, -D and -U. Raises `ValueError` if one is not valid."""
        defined = {}
        for define in defines:
            name, equals, value = define.partition("=")
            if "\n" in value:
                raise ValueError(f"the value of '{name}' has more than one line")
            defined[name] = value if equals else "1"
        undefined = frozenset(undefines)
        for name in (*defined, *undefined):
            if not is_identifier(name):
                raise ValueError(f"'{name}' is not the name of a macro")
            if name in defined and name in undefined:
                raise ValueError(f"'{name}' is both defined and undefined")
        return cls(tuple(include_dirs), defined, undefined)


NO_FLAGS = BuildFlags()
