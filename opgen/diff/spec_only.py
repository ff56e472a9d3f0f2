"""Changes to the parts that only specs have. A def has nothing to compare them with."""

import ast
import warnings
from collections.abc import Iterator

from opgen.diff.change import Delta
from opgen.diff.parameters import setting_changes
from opgen.model.definition import CppStyle, Definition
from opgen.model.shape_interface import constants_in
from opgen.shapes.tree import Rule


def spec_only_changes(old: Definition, new: Definition) -> Iterator[Delta]:
    if verb := _code_change(old.testing.reference, new.testing.reference):
        yield Delta("kernel", f"reference function {verb}")
    if verb := _code_change(old.testing.torch, new.testing.torch):
        yield Delta("kernel", f"PyTorch function {verb}")
    if verb := _code_change(old.testing.prepare, new.testing.prepare):
        yield Delta("kernel", f"input preparation {verb}")
    if _tolerance_changed(old, new):
        yield Delta("kernel", "tolerance changed")
    yield from _rule_changes(old.shapes, new.shapes)
    if old.shapes and new.shapes:
        for function in sorted(old.infer ^ new.infer):
            yield Delta("shapes", f"generated {function} {'added' if function in new.infer else 'removed'}")
    for message in setting_changes(old.binds, new.binds).values():
        yield Delta("kernel", f"outputs whose dtype is chosen by {message}")
    for message in setting_changes(_bounds(old.style), _bounds(new.style)).values():
        yield Delta("setting", f"support check of {message}")
    if old.style.callbacks != new.style.callbacks or _cpp_words(old.style) != _cpp_words(new.style):
        yield Delta("setting", "C++ code changed")


def _rule_changes(old: Rule | None, new: Rule | None) -> Iterator[Delta]:
    if old is None or new is None:
        if old or new:
            yield Delta("shapes", "shape rule added" if new else "shape rule removed")
        return
    if _syntax(old.text) != _syntax(new.text):
        yield Delta("shapes", "shape rule changed")
    new_constants = constants_in(new)
    for name, value in constants_in(old).items():
        if new_constants.get(name, value) != value:
            yield Delta("shapes", f"{name} in the shape rule changed from {value} to {new_constants[name]}")


def _code_change(old: str | None, new: str | None) -> str | None:
    """What happened to a piece of Python, ignoring its comments and layout."""
    if old and new:
        return "changed" if _syntax(old) != _syntax(new) else None
    if old or new:
        return "added" if new else "removed"
    return None


def _syntax(python: str) -> str:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.dump(ast.parse(python))


def _tolerance_changed(old: Definition, new: Definition) -> bool:
    """Only for the dtypes that both versions have, since one standard for all grows with the signatures."""
    before, after = ({dtype for port in each.ports for dtype in port.dtypes} for each in (old, new))
    return any(old.testing.tolerance.get(dtype) != new.testing.tolerance.get(dtype) for dtype in before & after)


def _bounds(style: CppStyle) -> dict[str, str]:
    def end(value: float | str | None, unbounded: str) -> str:
        return unbounded if value is None else str(style.constants.get(str(value), value))

    return {bound.attr: f"[{end(bound.min, '-inf')}, {end(bound.max, 'inf')}]" for bound in style.bounds}


def _cpp_words(style: CppStyle) -> list[str]:
    return style.preamble.split() + style.epilogue.split()
