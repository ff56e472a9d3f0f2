"""Find the directives in a file, and distinguish include guards from default values."""

import re
from dataclasses import dataclass

from opgen.cpp.lexer import IF_DIRECTIVES, STRING

_SPLICE = r"\\[ \t]*\n"  # compilers allow blanks after the backslash
_DIRECTIVE = re.compile(rf"{STRING}|\n[ \t]*#[ \t]*(?P<word>\w*)(?P<rest>(?:{_SPLICE}|.)*)")
_NOT_DEFINED = re.compile(r"!\s*defined\b\s*\(?\s*(\w+)\s*\)?")


@dataclass
class Directive:
    word: str
    rest: str
    start: int
    end: int
    provides: str = ""  # the X of `#ifndef X`, if `#define X` comes next
    is_guard: bool = False  # that X is an include guard, and not a default value

    @property
    def macro(self) -> str:
        """The name in a `#define`, `#undef` or `#ifndef`."""
        return re.split(r"\W", re.sub(_SPLICE, "", self.rest).lstrip(), maxsplit=1)[0]

    @property
    def condition(self) -> str:
        match self.word:
            case "ifdef":
                return f"defined {self.rest}"
            case "ifndef":
                return f"!defined {self.rest}"
            case "else":
                return "1"
        return self.rest


def find_directives(code: str) -> list[Directive]:
    found = []
    last_sign = code.rfind("#")
    for match in _DIRECTIVE.finditer("\n" + code):  # so that the first line also follows a line break
        if match["word"] is not None:
            rest = re.sub(_SPLICE, "", match["rest"]).strip()
            found.append(Directive(match["word"], rest, match.start(), match.end() - 1))
        if match.end() > last_sign + 1:
            break
    opened: list[int] = []
    for index, directive in enumerate(found):
        if directive.word in IF_DIRECTIVES:
            opened.append(index)
        elif directive.word == "endif" and opened:
            first = opened.pop()
            is_whole_file = first == 0 and not (code[: found[0].start] + code[directive.end :]).strip()
            _classify(found[first], found[first + 1], is_whole_file=is_whole_file)
    return found


def _classify(opening: Directive, following: Directive, *, is_whole_file: bool) -> None:
    tested = _NOT_DEFINED.fullmatch(opening.condition)
    if tested and following.word == "define" and following.macro == tested[1]:
        value = following.rest.removeprefix(following.macro).strip()
        opening.provides = following.macro
        opening.is_guard = not value or (value == "1" and is_whole_file)
