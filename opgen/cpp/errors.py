"""Why evaluation stops."""

from tree_sitter import Node


class UnsupportedError(Exception):
    """Code that opgen cannot evaluate. If no node is given, the evaluator adds the current one."""

    rule = "unsupported-cpp"

    def __init__(self, message: str, node: Node | None = None) -> None:
        super().__init__(message)
        self.node = node


class UnknownNameError(UnsupportedError):
    """A name that may be declared in a header that was not found."""


class LimitError(UnsupportedError):
    rule = "limit-exceeded"
