"""Jinja2's sandbox, with a limit on a template's work.

Statements are counted by filters that are added to the template's syntax tree. Filters, methods and operators pay for
the size of their values. Those that can make a huge value in one go are checked before they run.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache, wraps
from typing import Any

from jinja2 import StrictUndefined, Template, Undefined, nodes, pass_context
from jinja2.runtime import Context, LoopContext
from jinja2.sandbox import MAX_RANGE, SandboxedEnvironment
from jinja2.utils import Cycler
from jinja2.visitor import NodeTransformer

from opgen.base import limits
from opgen.emit import template_meaning
from opgen.emit.template_text import Language

_PLAIN_TEXT = Language()
_STEPS_OF_CALL = 20  # a step is about the time that it takes to read one item of a list
_CHARACTERS_COPIED_IN_STEP = 16

# Filters by how much of their input they read. All others may read the whole of it, at any depth.
_READ_ONE_ITEM = {"attr", "count", "d", "default", "first", "last", "length"}
_READ_TOP_LEVEL = {"dictsort", "items", "list", "map", "reject", "rejectattr", "reverse", "select", "selectattr"}
# Filters and methods in which an argument gives the size of the result, or is repeated all through the result.
_PADDING = {"batch", "center", "ljust", "rjust", "round", "slice", "to_bytes", "zfill"}
_FORMATTING = {"%", "format", "format_map"}
_SPREADING = {"expandtabs", "tojson", "translate", "urlize", "wordwrap"}
_FIELD = re.compile(r"%(?:\([^()]*\))?([-+ #\d.*]*)|\{[^{}:]*(:[^{}]*\{?)?")  # the groups have its width


class TemplateLimitError(Exception):
    def __init__(self, most: int, unit: str) -> None:
        super().__init__(f"the template exceeds the limit of {most:,} {unit}")


@dataclass
class _Work:
    steps: int = 0


_WORK: ContextVar[_Work] = ContextVar("template_work")


@lru_cache(maxsize=32)
def used_names(source: str) -> frozenset[str]:
    return frozenset(name.name for name in _Sandbox(_PLAIN_TEXT).parse(source).find_all(nodes.Name))


def render_limited(source: str, variables: Mapping[str, object], language: Language = _PLAIN_TEXT) -> str:
    """Raises `TemplateLimitError`, and anything that the template raises."""
    _WORK.set(_Work())
    pieces = []
    length = 0
    stream = _compile(source, language).generate(variables)
    for piece in stream:
        length += len(piece)
        if length > limits.FILE_BYTES:
            error = TemplateLimitError(limits.FILE_BYTES, "characters of output")
            stream.throw(error)  # type: ignore[attr-defined]  # raised there, it has the template's line
        pieces.append(piece)
    return "".join(pieces)


@lru_cache(maxsize=32)
def _compile(source: str, language: Language) -> Template:
    sandbox = _Sandbox(language)
    tree = template_meaning.rewritten(sandbox.parse(source), language)
    return sandbox.from_string(_Instrumenter().visit(tree).set_environment(sandbox))


class _Sandbox(SandboxedEnvironment):
    intercepted_binops = frozenset({"+", "*", "**", "%"})

    def __init__(self, language: Language) -> None:
        super().__init__(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True)
        self.globals["range"] = _range
        del self.globals["lipsum"]  # random text, of any length
        self.filters = {
            name: _limited_filter(name, template_meaning.keeping_spec_text(name, function))
            for name, function in (self.filters | template_meaning.filters(language)).items()
        }
        self.filters |= {"opgen.steps": _steps_filter, "opgen.read": _read_filter}

    def getitem(self, subject: Any, key: Any) -> Any:
        """A key that is missing is undefined, even if a dict has a method of that name."""
        if isinstance(subject, dict) and isinstance(key, str) and key not in subject:
            return self.undefined(obj=subject, name=key)
        return super().getitem(subject, key)

    def call_binop(self, context: Context, operator: str, left: object, right: object) -> object:
        if operator == "**" and isinstance(left, int) and isinstance(right, int):
            _check_bits((left.bit_length() - 1) * right)
        _check_size(_expected_size(operator, left, right if operator == "%" and isinstance(right, tuple) else [right]))
        return _made(super().call_binop(context, operator, left, right))

    def call(self, context: Context, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        _spend(_STEPS_OF_CALL)
        method = getattr(function, "__wrapped__", function)  # the sandbox wraps `str.format`
        subject = getattr(method, "__self__", None)
        if isinstance(subject, str | bytes | int | list):
            if method.__name__ == "join":
                arguments = tuple(map(_listed, arguments))
            # Jinja2 passes the variables of loops and blocks under names that start with an underscore.
            given = [*arguments, *(value for name, value in keywords.items() if not name.startswith("_"))]
            _spend(_length(subject) // _CHARACTERS_COPIED_IN_STEP + sum(map(_length, given)))
            _check_size(_expected_size(method.__name__, subject, given))
        result = _made(super().call(context, function, *arguments, **keywords))
        if isinstance(subject, str):
            return template_meaning.derived(method.__name__, subject, arguments, result)
        return result


class _Instrumenter(NodeTransformer):
    """Makes each body pay for its statements, and values pay before they are compared, sliced or turned into text."""

    def generic_visit(self, node: nodes.Node, *arguments: Any, **keywords: Any) -> nodes.Node:
        node = super().generic_visit(node, *arguments, **keywords)
        if isinstance(node, nodes.For) and node.test:
            node.test = nodes.And(_payment([node.test], node.lineno), node.test, lineno=node.lineno)
        if isinstance(node, nodes.For | nodes.If | nodes.Macro | nodes.CallBlock | nodes.Block):
            node.body.insert(0, nodes.ExprStmt(_payment(node.body, node.lineno), lineno=node.lineno))
        if isinstance(node, nodes.Output | nodes.Concat):
            node.nodes = [_paid_read(part, is_deep=True) for part in node.nodes]
        if isinstance(node, nodes.Operand):
            node.expr = _paid_read(node.expr, is_deep=False)
        if isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Slice):
            return _paid_read(node, is_deep=False)
        return node


def _payment(body: Sequence[nodes.Node], line: int) -> nodes.Expr:
    """An expression that is true, and spends a step for each node that does not pay for itself."""
    steps = 5
    pending = list(body)
    while pending:
        node = pending.pop()
        steps += 1
        pending += node.iter_child_nodes(exclude=("body",) if isinstance(node, nodes.For | nodes.If) else None)
    return nodes.Filter(nodes.Const(steps), "opgen.steps", [], [], None, None, lineno=line)


def _paid_read(value: nodes.Expr, *, is_deep: bool) -> nodes.Expr:
    return nodes.Filter(value, "opgen.read", [nodes.Const(is_deep)], [], None, None, lineno=value.lineno)


# Jinja2 never runs a filter that takes the context while it compiles.


@pass_context
def _steps_filter(_: Context, steps: int) -> bool:
    _spend(steps)
    return True


@pass_context
def _read_filter(_: Context, value: object, is_deep: bool) -> object:
    if is_deep and not isinstance(value, str):
        _read(value)
    else:
        _made(value)
    return value


def _limited_filter(name: str, function: Callable[..., object]) -> Callable[..., object]:
    position = int(hasattr(function, "jinja_pass_arg"))  # of the input, which may follow a context or an environment

    @wraps(function)
    def limited(*arguments: object, **keywords: object) -> object:
        _spend(_STEPS_OF_CALL)
        if name in _READ_ONE_ITEM:
            return function(*arguments, **keywords)
        subject, *others = arguments[position:]
        if name in _READ_TOP_LEVEL:
            _spend(_length(subject))
        else:
            subject = _listed(subject)
            given = [*others, *keywords.values()]
            _read(subject)
            _check_size(_expected_size(name, subject, given))
        return _made(function(*arguments[:position], subject, *others, **keywords))

    return limited


def _range(*arguments: int) -> range:
    numbers = range(*arguments)
    if numbers[MAX_RANGE:]:
        raise TemplateLimitError(MAX_RANGE, "numbers in a range")
    return numbers


def _expected_size(name: str, subject: object, arguments: Sequence[object]) -> int:
    """About how much an operator, a filter or a method adds to its subject, if that can be far more than it reads."""
    number = max((abs(each) for each in arguments if isinstance(each, int)), default=0)
    length = max(map(_length, arguments), default=0)
    if name == "*":
        return subject * length if isinstance(subject, int) else _length(subject) * number
    if name in _PADDING:
        return number
    if name == "join":
        return _length(subject) * length
    if name == "indent":
        return (str(subject).count("\n") + 1) * max(number, length)
    if name == "replace" and len(arguments) > 1:
        return str(subject).count(str(arguments[0])) * _length(arguments[1])
    if name in _SPREADING:
        return _length(subject) * (number if name in ("expandtabs", "tojson") else length)
    if name in _FORMATTING and isinstance(subject, str):
        fields = ["".join(groups) for groups in _FIELD.findall(subject)]
        stated = sum(int(digits[:12]) for field in fields for digits in re.findall(r"\d+", field))
        given = sum(number for field in fields if "*" in field or "{" in field)
        return stated + given + sum(map(_read, arguments)) + len(fields) * length
    return 0


def _listed(value: object) -> object:
    return list(value) if isinstance(value, Iterator) and not isinstance(value, LoopContext) else value


def _length(value: object) -> int:
    return len(value) if isinstance(value, Sized) and not isinstance(value, Undefined) else 0


def _read(value: object) -> int:
    """Pay for going through all of a value, and give its size. A list may hold another one many times."""
    size = 0
    pending = [value]
    while pending:
        item = pending.pop()
        length = _length(item)
        size += length
        _spend(1 + length)
        if isinstance(item, dict):
            pending += [*item, *item.values()]
        elif isinstance(item, list | tuple):
            pending += item
        elif not isinstance(item, Undefined | LoopContext):
            _check_is_data(item)
    return size


def _check_is_data(value: object) -> None:
    """The text of anything else has an address in it, which differs in each run."""
    if callable(value):
        raise TypeError("a function cannot be written as text; add '()' to call it")
    if isinstance(value, Iterator | Cycler):
        raise TypeError("an iterator cannot be written as text; add '| join' or '| list'")


def _made(value: object) -> object:
    """Pay for copying a value."""
    if isinstance(value, int):
        _check_bits(value.bit_length())
    elif isinstance(value, str | bytes | list | tuple):
        _check_size(len(value))
        _spend(len(value) // _CHARACTERS_COPIED_IN_STEP)
    return value


def _check_size(size: int) -> None:
    if size > limits.TEMPLATE_VALUE_SIZE:
        raise TemplateLimitError(limits.TEMPLATE_VALUE_SIZE, "characters or items in one value")


def _check_bits(bits: int) -> None:
    if bits > limits.TEMPLATE_INTEGER_BITS:
        raise TemplateLimitError(limits.TEMPLATE_INTEGER_BITS, "bits in an integer")


def _spend(steps: int) -> None:
    work = _WORK.get()
    work.steps += steps
    if work.steps > limits.TEMPLATE_STEPS:
        raise TemplateLimitError(limits.TEMPLATE_STEPS, "steps")
