"""A C++ file before preprocessing, split into its top-level items.

The split follows brackets alone, so it also works for code that cannot be parsed until its macros are expanded.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from opgen.cpp.declarations import Declaration, Effect, describe
from opgen.cpp.lexer import IF_DIRECTIVES, STRING, comments, without_comments
from opgen.cpp.preprocessing.directives import Directive

_TOKEN = re.compile(rf"{STRING}|#(?:\\\n|.)*|\d[\w.']*|\w+|::|\S")
_NAME = re.compile(rf"{STRING}|\d[\w.']*|(?P<name>[A-Za-z_]\w*)")
_MACRO_NAME = re.compile(r"[A-Z][A-Z0-9]*_[A-Z0-9_]*")
_STARTS_AN_ITEM = re.compile(r"[\w#}~\[]|::|$")
_TYPE_KEYWORDS = ("class", "struct", "union", "enum")
_ACCESS = ("public", "protected", "private")


class Kind(Enum):
    OPEN = auto()  # of a namespace
    CLOSE = auto()
    DIRECTIVE = auto()
    USING = auto()  # brings names into scope
    DECLARATION = auto()


@dataclass(frozen=True, eq=False)
class Item:
    kind: Kind
    span: range  # of its code
    extent: range  # with the comments above it and the comment that ends its line
    code: str  # without comments
    declaration: Declaration
    mentions: frozenset[str]
    directives: tuple[Directive, ...]  # the one that it is, or those inside it
    namespaces: tuple[str, ...]  # those around it, with "" for an unnamed one
    condition: int | None  # the offset of the closest #if around it, other than an include guard

    @property
    def declares(self) -> frozenset[str]:
        return self.declaration.names

    def is_directive(self, *words: str) -> bool:
        return self.kind is Kind.DIRECTIVE and self.directives[0].word in words


class Index:
    """Finds items by the names that they declare."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._by_name: dict[str, list[Item]] = {}
        for item in items:
            for name in item.declares:
                self._by_name.setdefault(name, []).append(item)

    def reach(self, names: Iterable[str]) -> set[Item]:
        """The items that declare these names, and all that those mention in turn."""
        seen = set(names)
        pending = list(seen)
        reached: set[Item] = set()
        while pending:
            for item in self._by_name.get(pending.pop(), ()):
                if item not in reached:
                    reached.add(item)
                    pending += item.mentions - seen
                    seen |= item.mentions
        return reached


def mentioned_by(items: Iterable[Item]) -> set[str]:
    return {name for item in items for name in item.mentions}


def members(item: Item) -> list[Item]:
    """The members of a class. Their offsets count from the start of its body."""
    return outline(item.code[item.code.find("{") + 1 : item.code.rfind("}")])


def outline(source: str) -> list[Item]:
    code = without_comments(source)
    tokens = list(_TOKEN.finditer(code))
    words = [token[0] for token in tokens]
    comment_ends = dict(match.span() for match in comments(source))
    items: list[Item] = []
    namespaces: list[str] = []
    conditions: list[int | None] = []
    position = tokens[0].start() if tokens else 0  # the comments before all code belong to the file
    for kind, part in _split(words):
        own = tokens[part.start : part.stop]
        start = own[0].start()
        text = code[start : own[-1].end()].rstrip()
        span = range(start, start + len(text))
        extent = range(position, _after_comment(source, span.stop, comment_ends))
        position = extent.stop
        directives = tuple(_directive(token[0], token.start()) for token in own if token[0].startswith("#"))
        declaration = Declaration(frozenset(), Effect.NONE)
        if kind is Kind.DECLARATION:
            declaration = describe(words[part.start : part.stop], is_private="" in namespaces)
        elif kind is Kind.DIRECTIVE and directives[0].word == "define":
            declaration = Declaration(frozenset({directives[0].macro}), Effect.NONE)
        mentions = frozenset(match["name"] for match in _NAME.finditer(text) if match["name"])
        condition = conditions[-1] if conditions else None
        item = Item(kind, span, extent, text, declaration, mentions, directives, tuple(namespaces), condition)
        items.append(item)

        if kind is Kind.OPEN:
            namespaces.append("".join(words[part.start : part.stop - 1]).removeprefix("namespace"))
        elif kind is Kind.CLOSE and namespaces:
            namespaces.pop()
        elif item.is_directive(*IF_DIRECTIVES):
            conditions.append(condition if _is_guard(directives[0], _word(words, part.stop)) else start)
        elif item.is_directive("endif") and conditions:
            conditions.pop()
    return items


def _directive(text: str, offset: int = 0) -> Directive:
    word, rest = re.split(r"(?!\w)", text[1:].lstrip(), maxsplit=1)
    return Directive(word, rest.strip(), offset, offset + len(text))


def _is_guard(directive: Directive, following: str) -> bool:
    if directive.word != "ifndef" or not following.startswith("#"):
        return False
    define = _directive(following)
    return define.word == "define" and define.rest == directive.macro


def _after_comment(source: str, offset: int, comment_ends: Mapping[int, int]) -> int:
    """The end of the comment that follows `offset` on its line, or else `offset` itself."""
    start = offset
    while source[start : start + 1] in (" ", "\t", "\xa0"):
        start += 1
    return comment_ends.get(start, offset)


def _word(words: Sequence[str], index: int) -> str:
    return words[index] if index < len(words) else ""


def _split(words: Sequence[str]) -> Iterator[tuple[Kind, range]]:
    """The kind of each item, and the indexes of its words."""
    start = 0
    while start < len(words):
        word, stop = words[start], start + 1
        if word in _ACCESS and _word(words, stop) == ":":
            start += 2
            continue
        if word.startswith("#"):
            kind = Kind.DIRECTIVE
        elif word == "}":
            kind = Kind.CLOSE
            if _word(words, stop) == ";":
                stop += 1
        elif body := _namespace_body(words, start):
            kind, stop = Kind.OPEN, body
        else:
            stop = _end_of_declaration(words, start)
            is_using = word == "using" and "=" not in words[start:stop]
            kind = Kind.USING if is_using else Kind.DECLARATION
        if word != ";":
            yield kind, range(start, stop)
        start = stop


def _namespace_body(words: Sequence[str], start: int) -> int | None:
    """If a namespace opens at `start`, the index of the first word in it."""
    if words[start] == "namespace":
        for index in range(start, len(words)):
            if words[index] == "{":
                return index + 1
            if words[index] == ";":
                break
    return None


def _end_of_declaration(words: Sequence[str], start: int) -> int:
    depth = 0
    depths_at_if: list[int] = []
    is_type = False  # then declarators may follow the body
    is_macro_call = bool(_MACRO_NAME.fullmatch(words[start])) and _word(words, start + 1) == "("
    for index in range(start, len(words)):
        word = words[index]
        if word.startswith("#"):
            # Each branch of an #if may open the same bracket.
            directive = _directive(word).word
            if directive in IF_DIRECTIVES:
                depths_at_if.append(depth)
            elif directive in ("elif", "else") and depths_at_if:
                depth = depths_at_if[-1]
            elif directive == "endif" and depths_at_if:
                depths_at_if.pop()
        elif word in ("(", "[", "{"):
            if depth == 0 and word == "(" and words[index - 1] not in ("alignas", "__attribute__"):
                is_type = False
            depth += 1
        elif word in (")", "]", "}") and depth > 0:
            depth -= 1
            can_end = (word == "}" and not is_type) or (word == ")" and is_macro_call)
            if depth == 0 and can_end and _STARTS_AN_ITEM.match(_word(words, index + 1)):
                return index + 1
        elif depth == 0:
            if word == ";":
                return index + 1
            if word == "}" or (word == "namespace" and words[index - 1] not in ("using", "inline") and index > start):
                return index
            is_type = is_type or word in _TYPE_KEYWORDS
    return len(words)
