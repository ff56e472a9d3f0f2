"""The key `binding`."""

import re

from opgen.model.definition import CustomBinding
from opgen.yamldoc.node import Node

_NO_BREAK_SPACE = re.compile(r"""(?P<string>'[^']*'|"[^"]*")|\xa0""")  # as in text that was copied from a web page


def read_binding(binding: Node) -> CustomBinding | None:
    if not binding.exists:
        return None
    return CustomBinding(
        places=binding.document,
        name=binding["name"].text_or_none(),
        schema=binding["schema"].text_or_none(),
        passed={name: _expression(value) for name, value in binding["pass"].entries()},
        returns=tuple(binding["returns"].texts()) if "returns" in binding else None,
        zeros=tuple(binding["zeros"].texts()),
    )


def _expression(value: Node) -> str:
    """YAML has already read an expression such as `1`, `true` or `[n, 2]`, so it is turned back into text."""
    if value.is_list:
        return f"[{', '.join(map(_expression, value.items()))}]"
    return _NO_BREAK_SPACE.sub(lambda match: match["string"] or " ", str(value.value)).strip()
