"""Define and expand the preprocessor's macros."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from opgen.base import limits
from opgen.cpp.errors import LimitError, UnsupportedError
from opgen.cpp.lexer import IDENTIFIER, is_blank, tokens

_DEFINITION = re.compile(r"(\w+)(?:\(([^)]*)\))?(.*)", re.DOTALL)
_MOST_FLAGS = 16

Flags = frozenset[str]  # names of macros that the build may or may not define


def merged(*groups: Iterable[str]) -> Flags:
    """The union, cut short to keep memory linear. The rest are reported once the first ones have been given."""
    return frozenset(sorted(set[str]().union(*groups))[:_MOST_FLAGS])


class Token(NamedTuple):
    text: str
    expanded_from: frozenset[str] = frozenset()  # these macros are not expanded again in this token


_SPACE = Token(" ")


class Macro(NamedTuple):
    parameters: list[str] | None  # None for a macro that is used without parentheses
    body: list[str]
    built_in: bool  # opgen's own version of one of CANN's macros, which does not count against the limits


def parse_macro(definition: str, *, built_in: bool = False) -> tuple[str, Macro]:
    """The name and the macro in the text that follows `#define`."""
    match = _DEFINITION.match(definition)
    if match is None:
        raise UnsupportedError("this #define has no name")
    name, parameter_list, body = match.groups()
    parameters = None
    if parameter_list is not None:
        parameters = [word.strip() for word in parameter_list.split(",") if word.strip()]
    return name, Macro(parameters, [token for token in tokens(body) if not is_blank(token)], built_in)


class Macros:
    def __init__(self, predefined: Mapping[str, Macro]) -> None:
        self.defined = dict(predefined)
        self.ruled_out: set[str] = set()  # given with -U
        self.flags_by_line: dict[int, Flags] = {}  # what could change each line of the text that was last expanded
        self._undefined: set[str] = set()
        self._flags: dict[str, Flags] = {}  # what could change each macro
        self.lines_done = 0  # in the text that is being expanded, to locate an error
        self._tokens_produced = 0
        self._characters_produced = 0

    def define(self, definition: str, flags: Flags = frozenset()) -> None:
        name, macro = parse_macro(definition)
        self.defined[name] = macro
        self._flags[name] = flags

    def undefine(self, name: str, flags: Flags = frozenset()) -> None:
        self.defined.pop(name, None)
        self._undefined.add(name)
        self._flags[name] = flags

    def forget(self, name: str) -> None:
        self.defined.pop(name, None)
        self._undefined.discard(name)

    def is_unknown(self, name: str) -> bool:
        return name not in self.defined and name not in self._undefined

    def flags_of(self, name: str) -> Flags:
        return self._flags.get(name, frozenset())

    def add_flags(self, name: str, flags: Flags) -> None:
        self._flags[name] = merged(self.flags_of(name), flags)

    def expand(self, text: str) -> str:
        """The text with macros expanded. Every line keeps its number."""
        self.lines_done = 0
        self.flags_by_line = {}
        words = set(IDENTIFIER.findall(text))
        used = (words & self.defined.keys()).union(filter(self._flags.get, words))
        if not used:
            return text
        # Most of a def comes before its first macro, and does not need to be split into tokens.
        start = text.rfind("\n", 0, min(map(text.find, used))) + 1
        if 'R"' in text[:start] or text[:start].endswith("\\\n"):
            start = 0  # that line may start inside a string
        self.lines_done = text.count("\n", 0, start)
        source = [Token(token) for token in tokens(text[start:])]
        return text[:start] + "".join(token.text for token in self._expand(source, 0))

    def _expand(self, source: list[Token], depth: int) -> list[Token]:
        """Expand tokens that are inside the arguments of `depth` macros."""
        pending = source[::-1]  # a stack, with the next token on top
        done: list[Token] = []
        while pending:
            token = pending.pop()
            if flags := self._flags.get(token.text):
                self.flags_by_line[self.lines_done] = merged(self.flags_by_line.get(self.lines_done, ()), flags)
            macro = self._macro_to_expand(token, pending)
            if macro is None:
                done.append(token)
                if depth == 0:
                    self.lines_done += token.text.count("\n")
                continue
            if max(depth, len(token.expanded_from)) >= limits.NESTING:
                raise LimitError(f"macros are nested more than the limit of {limits.NESTING} deep")
            arguments, line_breaks = _take_call(token.text, macro.parameters, pending)
            body = self._substitute(macro, arguments, depth)
            origin = token.expanded_from | {token.text}
            pending.append(Token("\n" * line_breaks + " "))
            pending += [Token(item.text, item.expanded_from | origin) for item in reversed(body)]
            pending.append(_SPACE)
        return done

    def _macro_to_expand(self, token: Token, pending: list[Token]) -> Macro | None:
        macro = self.defined.get(token.text)
        if macro is None or token.text in token.expanded_from:
            return None
        if macro.parameters is None:
            return macro
        following = next((item.text for item in reversed(pending) if not is_blank(item.text)), "")
        return macro if following == "(" else None

    def _substitute(self, macro: Macro, arguments: dict[str, list[Token]], depth: int) -> list[Token]:
        """The body of a macro, with its parameters replaced and `#` and `##` applied."""
        words = macro.body
        result: list[Token] = []
        for previous, word, following in zip(["", *words], words, [*words[1:], ""], strict=False):
            if word == "##" or (word == "#" and following in arguments):
                continue
            if word not in arguments:
                replacement = [Token(word)]
            elif previous == "#":
                replacement = [_stringify(arguments[word])]
            elif "##" in (previous, following):
                replacement = arguments[word]
            else:
                replacement = self._expand(arguments[word], depth + 1)
            if not macro.built_in:
                self._count(replacement)
            if previous == "##" and result:
                _paste(result, replacement)
            else:
                result += [_SPACE, *replacement]
        return result

    def _count(self, produced: list[Token]) -> None:
        """An empty argument counts as one token, so that the limit also applies to work that produces nothing."""
        self._tokens_produced += max(sum(not is_blank(token.text) for token in produced), 1)
        if self._tokens_produced > limits.MACRO_TOKENS:
            raise LimitError(f"macros expand to more than the limit of {limits.MACRO_TOKENS:,} tokens")
        # `#` and `##` can double the length of one token at each level.
        self._characters_produced += sum(len(token.text) for token in produced)
        if self._characters_produced > limits.MACRO_CHARACTERS:
            raise LimitError(f"macros expand to more than the limit of {limits.MACRO_CHARACTERS:,} characters")


def _stringify(argument: list[Token]) -> Token:
    text = "".join(token.text for token in argument)
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return Token(f'"{escaped}"')


def _paste(result: list[Token], right: list[Token]) -> None:
    """Apply `##` to the last token of `result` and the first of `right`."""
    if result[-1].text == ",":  # `, ##__VA_ARGS__` removes the comma if there are no arguments
        if right:
            result += right
        else:
            result.pop()
    elif right:
        left = result.pop()
        result += [Token(left.text.strip() + right[0].text), *right[1:]]
    else:
        result.append(_SPACE)


def _take_call(name: str, parameters: list[str] | None, pending: list[Token]) -> tuple[dict[str, list[Token]], int]:
    """Remove a macro call from the input. Returns its arguments by name, and the number of line breaks in it."""
    if parameters is None:
        return {}, 0
    names = ["__VA_ARGS__" if word == "..." else word.removesuffix("...") for word in parameters]
    variadic = bool(parameters) and parameters[-1].endswith("...")
    arguments: list[list[Token]] = [[]]
    depth = line_breaks = 0
    while pending:
        token = pending.pop()
        if is_blank(token.text):
            line_breaks += token.text.count("\n")
            if arguments[-1]:
                arguments[-1].append(_SPACE)
            continue
        if token.text == "(":
            depth += 1
        elif token.text == ")":
            depth -= 1
        if depth == 0:
            return _name_arguments(name, names, arguments, variadic=variadic), line_breaks
        in_variadic_part = variadic and len(arguments) == len(names)
        if token.text == "," and depth == 1 and not in_variadic_part:
            arguments.append([])
        elif not (token.text == "(" and depth == 1):
            arguments[-1].append(token)
    raise UnsupportedError(f"the call of the macro {name} is never closed")


def _name_arguments(
    macro: str, names: list[str], arguments: list[list[Token]], *, variadic: bool
) -> dict[str, list[Token]]:
    if variadic and len(arguments) == len(names) - 1:
        arguments.append([])
    if len(arguments) != max(len(names), 1):
        raise UnsupportedError(f"the macro {macro} takes {len(names)} arguments but is given {len(arguments)}")
    for argument in arguments:
        if argument and argument[-1].text == " ":
            argument.pop()
    return dict(zip(names, arguments, strict=False))
