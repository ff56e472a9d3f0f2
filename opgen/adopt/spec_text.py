"""The text of an imported spec."""

from opgen.adopt.axes import Sets
from opgen.adopt.factor import factor
from opgen.adopt.writer import dump
from opgen.model.definition import Definition


def spec_text(definition: Definition, sets: Sets, *, plain: bool = False) -> str:
    """With `plain`, no variables are made and every list is written as it is."""
    return dump(factor(definition, sets, plain=plain))
