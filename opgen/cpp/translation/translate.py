"""Translate the InferShape that a C++ file registers for an op."""

from typing import NamedTuple

from opgen.shapes.interface import Interface


class Loss(NamedTuple):
    """Something in the hand-written file that the generated file would not have."""

    line: int
    what: str  # a noun phrase, such as "InferShapeRange of Add" or "the function 'Pad', which other files may use"


class Translation(NamedTuple):
    rule: str  # it passes the checker, but has not been run
    losses: tuple[Loss, ...]
    infers_dtypes: bool  # whether the file registers InferDataType for the op; this is not among the losses


class UntranslatableError(Exception):
    def __init__(self, line: int, reason: str) -> None:
        super().__init__(reason)
        self.line = line
        self.reason = reason


def translate(source: str, op: str, interface: Interface) -> Translation:
    """`interface` has the spec's names, and the prototype's positions as its indices."""
    raise UntranslatableError(1, f"the file registers no InferShape for {op}")
