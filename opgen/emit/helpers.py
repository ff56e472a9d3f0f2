"""Select the helpers that an output needs, in any language."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib import resources


@dataclass(frozen=True)
class Helper:
    """A piece of code that is copied into outputs whole."""

    code: str
    defines: frozenset[str]
    mentions: frozenset[str]  # may include names that no helper defines, such as local variables


def read_source(file_name: str) -> str:
    """The text of a file of helpers in `templates/`."""
    return resources.files("opgen.templates").joinpath(file_name).read_text(encoding="utf-8")


def select(helpers: Sequence[Helper], needed: Iterable[str]) -> list[Helper]:
    """The helpers that define the needed names, and all that those use in turn, in their original order.

    Several helpers may define one name, as overloads do. A needed name that none defines raises `KeyError`.
    """
    definitions: dict[str, list[Helper]] = {}
    for helper in helpers:
        for name in helper.defines:
            definitions.setdefault(name, []).append(helper)

    selected: set[Helper] = set()
    pending = list(needed)
    while pending:
        for helper in definitions[pending.pop()]:
            if helper not in selected:
                selected.add(helper)
                pending.extend(name for name in helper.mentions if name in definitions)
    return [helper for helper in helpers if helper in selected]
