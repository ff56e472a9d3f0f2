"""The key `binding`."""

from opgen.model.definition import BindingSettings
from opgen.yamldoc.node import Node


def read_binding(binding: Node) -> BindingSettings | None:
    if not binding.exists:
        return None
    return BindingSettings(
        locate_in_text=lambda keys, line, column: binding.document.locate_in_text((*binding.keys, *keys), line, column),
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
    return str(value.value).strip()
