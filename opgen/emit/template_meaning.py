"""Where a team's template means something else than in plain Jinja2: escaping, and the keys of a mapping."""

import re
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

from jinja2 import nodes
from jinja2.visitor import NodeTransformer

from opgen.base import markdown
from opgen.emit.template_text import HOLE, Language, MarkText, SpecText

# Filters and methods that change a text without escaping it.
_RESHAPING = frozenset({
    "capitalize", "center", "indent", "ljust", "lower", "lstrip", "partition", "removeprefix", "removesuffix",
    "replace", "rjust", "rsplit", "rstrip", "split", "splitlines", "string", "strip", "title", "trim",
    "truncate", "upper", "wordwrap",
})  # fmt: skip


def rewritten(template: nodes.Template, language: Language) -> nodes.Node:
    """Each `{{ }}` in a comment or a string gets a filter, and `a.b` becomes `a["b"]` unless it is called."""
    outputs = list(template.find_all(nodes.Output))
    parts = [part for output in outputs for part in output.nodes]
    places = language.places_of_holes("".join(map(_own_text, parts)))
    for output in outputs:
        for index, part in enumerate(output.nodes):
            if not _is_own_text(part) and (place := next(places)):
                output.nodes[index] = _escaped(part, language.places.index(place))
    return _KeysFirst().generic_visit(template)


def filters(language: Language) -> dict[str, Callable[..., object]]:
    def escape(value: object, position: int) -> object:
        """Escaping twice does no harm in a comment. In a string, the template may have done it by itself."""
        place = language.places[position]
        if place.is_comment:
            return value if isinstance(value, MarkText) else place.escape(str(value))
        return place.escape(value) if isinstance(value, SpecText) else value

    return {
        "comment": language.comment,
        "quoted": language.quoted,
        "markdown": lambda value: markdown.escape_line_start(markdown.paragraph(str(value).strip())),
        "opgen.escape": escape,
    }


def keeping_spec_text(name: str, function: Callable[..., object]) -> Callable[..., object]:
    """The filter, with a result that is still escaped later if its input would have been."""
    position = int(hasattr(function, "jinja_pass_arg"))

    @wraps(function)
    def keeping(*arguments: object, **keywords: object) -> object:
        subject, *others = arguments[position:]
        return derived(name, subject, [*others, *keywords.values()], function(*arguments, **keywords))

    return keeping if name in _RESHAPING else function


def derived(name: str, subject: object, arguments: Iterable[object], result: object) -> object:
    """The result of a filter or a method, as `SpecText` if it still needs escaping."""
    if not isinstance(subject, SpecText) or name not in _RESHAPING:
        return result
    if name == "replace" and any(re.search(r"""["'\\]""", str(each)) for each in arguments):
        return result  # the template does its own escaping
    if isinstance(result, list | tuple):
        return type(result)(map(SpecText, result))
    return SpecText(result)


def _is_own_text(part: nodes.Expr) -> bool:
    return isinstance(part, nodes.TemplateData | nodes.Const)


def _own_text(part: nodes.Expr) -> str:
    if isinstance(part, nodes.TemplateData):
        return part.data.replace(HOLE, " ")
    return str(part.value).replace(HOLE, " ") if isinstance(part, nodes.Const) else HOLE


def _escaped(value: nodes.Expr, position: int) -> nodes.Expr:
    if isinstance(value, nodes.Filter) and value.name == "safe":
        return value
    if isinstance(value, nodes.Concat):
        value.nodes = [part if _is_own_text(part) else _escaped(part, position) for part in value.nodes]
        return value
    return nodes.Filter(value, "opgen.escape", [nodes.Const(position)], [], None, None, lineno=value.lineno)


class _KeysFirst(NodeTransformer):
    """A tensor may be named `values` or `items`, as the methods of a dict are."""

    def generic_visit(self, node: nodes.Node, *arguments: Any, **keywords: Any) -> nodes.Node:
        method = node.node if isinstance(node, nodes.Call) and isinstance(node.node, nodes.Getattr) else None
        node = super().generic_visit(node, *arguments, **keywords)
        if method and isinstance(node, nodes.Call):
            node.node = method
        if isinstance(node, nodes.Getattr):
            return nodes.Getitem(node.node, nodes.Const(node.attr), node.ctx, lineno=node.lineno)
        return node
