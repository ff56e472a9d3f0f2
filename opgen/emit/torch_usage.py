"""How to call an op from PyTorch, for `show` and the docs page."""

import re

from opgen.conventions.torch_binding import Binding
from opgen.emit.layout import bracketed, fill

_BETWEEN_PARAMETERS = re.compile(r"(?<=,) (?=[A-Za-z*])")


def example_call(binding: Binding) -> str:
    """A Python statement that passes the required arguments, and names the results."""
    required = [argument for argument in binding.schema.arguments if argument.default is None]
    arguments = [[f"{each.name}={each.name}" if each.keyword_only else each.name] for each in required]
    results = ", ".join(output.port.name for output in binding.returns)
    assignment = f"{results} = " if results else ""
    return bracketed(f"{assignment}{binding.python_name}(", arguments, ")", indent=0)


def schema_text(binding: Binding) -> str:
    return fill(_BETWEEN_PARAMETERS.split(f"{binding.settings.namespace}::{binding.schema}"), indent=0, hang=4)
