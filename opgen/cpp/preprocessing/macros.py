"""Define and expand the preprocessor's macros."""

import re
from typing import NamedTuple

from opgen.base import limits
from opgen.cpp.errors import LimitError, UnsupportedError
from opgen.cpp.lexer import IDENTIFIER, is_blank, tokens

_DEFINITION = re.compile(r"(\w+)(?:\(([^)]*)\))?(.*)", re.DOTALL)

# A token, and the macros that it came out of, which it does not start again.
Token = tuple[str, frozenset[str]]


class Macro(NamedTuple):
    parameters: list[str] | None
    body: list[str]


class Macros:
    def __init__(self) -> None:
        self.defined: dict[str, Macro] = {}
        self.spent = 0
        self.lines_done = 0  # in the text that is being expanded, to say where that failed

    def define(self, definition: str) -> None:
        match = _DEFINITION.match(definition)
        if match is None:
            raise UnsupportedError("this #define has no name")
        name, parameters, body = match.groups()
        names = None if parameters is None else [word.strip() for word in parameters.split(",") if word.strip()]
        self.defined[name] = Macro(names, [token for token in tokens(body) if not is_blank(token)])

    def expand(self, text: str) -> str:
        """The text with macros expanded and every line where it was."""
        self.lines_done = 0
        used = self.defined.keys() & IDENTIFIER.findall(text)
        if not used:
            return text
        # Most of a def comes before its first macro, and need not be taken apart.
        start = text.rfind("\n", 0, min(map(text.find, used))) + 1
        start = 0 if 'R"' in text[:start] or text[:start].endswith("\\\n") else start
        self.lines_done = text.count("\n", 0, start)
        source: list[Token] = [(token, frozenset()) for token in tokens(text[start:])]
        return text[:start] + "".join(token for token, _ in self._expand(source, 0))

    def _expand(self, source: list[Token], depth: int) -> list[Token]:
        if depth > limits.NESTING:
            raise LimitError(f"macros are nested more than {limits.NESTING} deep")
        pending, done = source[::-1], []
        while pending:
            name, hidden = token = pending.pop()
            macro = None if name in hidden else self.defined.get(name)
            if macro and macro.parameters is not None:
                following = next((text for text, _ in reversed(pending) if not is_blank(text)), "")
                macro = macro if following == "(" else None
            if macro is None:
                done.append(token)
                self.lines_done += name.count("\n") * (depth == 0)
                continue
            arguments, breaks = _take_arguments(name, macro.parameters, pending)
            body = self._substitute(macro, arguments, depth)
            hidden |= {name}
            pending += [
                ("\n" * breaks + " ", hidden),
                *((text, own | hidden) for text, own in body[::-1]),
                (" ", hidden),
            ]
        return done

    def _substitute(self, macro: Macro, arguments: dict[str, list[Token]], depth: int) -> list[Token]:
        words = macro.body
        result: list[Token] = []
        for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
            if word == "##" or (word == "#" and after in arguments):
                continue
            new = arguments.get(word, [(word, frozenset())])
            if word in arguments and before == "#":
                text = "".join(text for text, _ in new)
                new = [('"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"', frozenset())]
            elif word in arguments and "##" not in (before, after):
                new = self._expand(new, depth + 1)
            if before == "##" and result[-1:] and result[-1][0] == ",":  # `, ##__VA_ARGS__`
                result[-1:] = [*result[-1:], *new] if new else []
            elif before == "##" and result and new:
                result[-1:] = [(result[-1][0].strip() + new[0][0], frozenset()), *new[1:]]
            else:
                result += [(" ", frozenset()), *new]
            self.spent += 1 + len(new) + len(result[-1][0] if result else "") // 16
            if self.spent > limits.MACRO_TOKENS:
                raise LimitError(f"macros expand to more than the limit of {limits.MACRO_TOKENS:,} tokens")
        return result


def _take_arguments(
    name: str, parameters: list[str] | None, pending: list[Token]
) -> tuple[dict[str, list[Token]], int]:
    """Take a call's arguments off the input, and count the line breaks in it."""
    if parameters is None:
        return {}, 0
    names = ["__VA_ARGS__" if word == "..." else word.removesuffix("...") for word in parameters]
    variadic = bool(parameters) and parameters[-1].endswith("...")
    arguments: list[list[Token]] = [[]]
    depth = breaks = 0
    while pending:
        text, hidden = pending.pop()
        depth += (text == "(") - (text == ")")
        if is_blank(text):
            breaks += text.count("\n")
            arguments[-1] += [(" ", hidden)] if arguments[-1] else []
        elif depth == 0:
            arguments += [[]] * (variadic and len(arguments) == len(names) - 1)
            if len(arguments) != max(len(names), 1):
                raise UnsupportedError(f"the macro {name} is given {len(arguments)} arguments for {len(names)}")
            trimmed = (argument[:-1] if argument and argument[-1][0] == " " else argument for argument in arguments)
            return dict(zip(names, trimmed, strict=False)), breaks
        elif text == "," and depth == 1 and not (variadic and len(arguments) == len(names)):
            arguments.append([])
        elif not (text == "(" and depth == 1):
            arguments[-1].append((text, hidden))
    raise UnsupportedError(f"the call of the macro {name} is never closed")
