"""Leave out the tiling of a file that has it beside inference, as msopgen's files do.

Tiling uses far more of CANN than the stand-in has.
"""

import re

from opgen.cpp.declarations import Effect
from opgen.cpp.lexer import blank, without_comments
from opgen.cpp.outline import Index, Item, Kind, mentioned_by, outline

_REGISTRATIONS = frozenset({"OP_ADD", "IMPL_OP", "IMPL_OP_INFERSHAPE"})
_TILING = frozenset({"TilingContext", "TilingParseContext"})
_HAS_MORE_THAN_INFERENCE = re.compile(r"\b(OP_ADD|TilingContext)\b")

# What a registration passes to a method that inference does not depend on.
_OTHER_FUNCTION = re.compile(
    r"""
    (?P<method> \. \s* (Tiling | TilingParse | InferFormat | OpExecuteFunc | SetTiling | SetCheckSupport
                        | SetOpSelectFormat | SetOpSupportInfo | SetOpSpecInfo | SetParamGeneralize) \s* )
    (?P<type> <[^()]*> \s* )?
    \( (?P<arguments> [^()]* ) \)
    """,
    re.VERBOSE,
)


def only_inference(source: str) -> str | None:
    """The code that inference reaches, on the same lines. None if the file needs no pruning."""
    code = without_comments(source)
    if not _HAS_MORE_THAN_INFERENCE.search(code):
        return None
    code = _OTHER_FUNCTION.sub(
        lambda call: f"{call['method']}{blank(call['type'] or '')}({blank(call['arguments'])})", code
    )
    items = outline(code)
    index = Index(items)
    roots = [item for item in items if item.kind is Kind.DECLARATION and _is_root(item, index)]
    if not roots:
        return None
    usings = [item for item in items if item.kind is Kind.USING]
    kept = {*roots, *index.reach(mentioned_by([*roots, *usings]))}
    for item in items:
        if item.kind is Kind.DECLARATION and item not in kept:
            code = code[: item.span.start] + _without_code(item.code) + code[item.span.stop :]
    return code


def _is_root(item: Item, index: Index) -> bool:
    """Whether inference can depend on the item without naming it."""
    if _REGISTRATIONS & mentioned_by([item, *filter(_is_macro, index.reach(item.mentions))]):
        return True
    is_implicit = item.declaration.effect is Effect.INITIALISER or "operator" in item.declares
    return is_implicit and _TILING.isdisjoint(mentioned_by([item, *index.reach(item.mentions)]))


def _is_macro(item: Item) -> bool:
    return item.is_directive("define")


def _without_code(text: str) -> str:
    """Directives stay, because an #if may end outside the item."""
    return re.sub(r"(^[ \t]*#(?:\\\n|.)*)|.+", lambda line: line[1] or blank(line[0]), text, flags=re.MULTILINE)
