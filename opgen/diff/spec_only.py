"""Changes to what only specs state, so that a def has nothing to compare with."""

import ast
import warnings
from collections.abc import Iterator

from opgen.diff.change import Delta
from opgen.diff.parameters import setting_changes
from opgen.model.definition import CppStyle, Definition


def spec_only_changes(old: Definition, new: Definition) -> Iterator[Delta]:
    if verb := _code_change(old.extras.reference, new.extras.reference):
        yield Delta("kernel", f"reference kernel {verb}")
    for message in setting_changes(old.extras.binds, new.extras.binds).values():
        yield Delta("kernel", f"outputs typed by {message}")
    for message in setting_changes(_bounds(old.style), _bounds(new.style)).values():
        yield Delta("setting", f"support check of {message}")
    if old.style.callbacks != new.style.callbacks or _cpp_words(old.style) != _cpp_words(new.style):
        yield Delta("setting", "C++ code changed")


def _code_change(old: str | None, new: str | None) -> str | None:
    """What happened to a piece of Python, ignoring its comments and layout."""
    if not old or not new:
        if old or new:
            return "added" if new else "removed"
        return None
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return "changed" if ast.dump(ast.parse(old)) != ast.dump(ast.parse(new)) else None


def _bounds(style: CppStyle) -> dict[str, str]:
    def end(value: float | str | None, unbounded: str) -> str:
        return unbounded if value is None else str(style.constants.get(str(value), value))

    return {bound.attr: f"[{end(bound.min, '-inf')}, {end(bound.max, 'inf')}]" for bound in style.bounds}


def _cpp_words(style: CppStyle) -> list[str]:
    return style.preamble.split() + style.epilogue.split()
