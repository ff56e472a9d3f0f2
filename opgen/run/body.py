"""What the two bodies of a spec, `reference` and `torch`, have in common."""

import traceback
from dataclasses import dataclass
from typing import Literal

from opgen.base.findings import Location
from opgen.model import python_names
from opgen.model.definition import Definition
from opgen.model.terms import Side

_LONGEST_MESSAGE = 300


@dataclass(frozen=True)
class Body:
    """A body that was compiled as part of a larger text."""

    definition: Definition
    key: Literal["reference", "torch"]
    text: str
    lines_before: int = 0

    @property
    def file_name(self) -> str:
        return f"<{self.key} of {self.definition.name}>"

    def place_of(self, error: BaseException) -> Location | None:
        """The innermost line of the body that an exception passed through."""
        lines = self.text.rstrip().split("\n")
        for frame, line_number in reversed(list(traceback.walk_tb(error.__traceback__))):
            number = line_number - self.lines_before
            if frame.f_code.co_filename == self.file_name and 1 <= number <= len(lines):
                line = lines[number - 1]
                return self.definition.locate_in_text(self.key, number, len(line) - len(line.lstrip()) + 1)
        return None

    @property
    def place(self) -> Location:
        return self.definition.locate((self.key,))


def parameter_names(definition: Definition) -> list[str]:
    """The Python names of the inputs, and then of the attributes."""
    inputs = [port.name for port in definition.ports_of(Side.INPUTS)]
    return python_names.parameters(inputs + [attr.name for attr in definition.op.attrs])


def describe(error: BaseException) -> str:
    message = " ".join(str(error).split())
    if len(message) > _LONGEST_MESSAGE:
        message = f"{message[:_LONGEST_MESSAGE]}..."
    return f"{type(error).__name__}: {message}" if message else type(error).__name__
