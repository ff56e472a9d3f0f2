"""Values, prose and the user's code as Python."""

import ast
import math
import re
import warnings
from collections.abc import Mapping
from itertools import accumulate

from opgen.base.words import is_identifier, visible
from opgen.base.wrapping import cut, wrap
from opgen.emit.layout import WIDTH, Atoms, enclose, fill
from opgen.model.op import Value

INDENT = "    "

# A long string is written as adjacent literals of this many columns, so that it can span lines.
_STRING_PIECE = 48
_DEEPEST_BREAK = 4  # how many brackets deep a line may end
_AS_PARENTHESES = str.maketrans("[]{}", "()()")
_TRIPLE_QUOTE = '"""'
# A backslash, or a quote that could be part of a triple quote.
_UNSAFE_IN_DOCSTRING = re.compile(r'\\|"(?=")|(?<=")"|^"')
# The position of the colon in the comment that turns formatters back on.
_FORMATTER_SWITCH = re.compile(r"(?<=fmt)(?=:\s*on)")


def literal(value: Value) -> Atoms:
    if isinstance(value, tuple):
        closing = ",)" if len(value) == 1 else ")"
        return enclose("(", [literal(item) for item in value], closing)
    if isinstance(value, str):
        return [string(piece) for piece in cut(value, _STRING_PIECE)]
    if isinstance(value, float) and math.isnan(value):
        return ["np.nan"]
    if isinstance(value, float) and math.isinf(value):
        return ["np.inf" if value > 0 else "-np.inf"]
    return [repr(value)]


def string(text: str) -> str:
    """A string literal, in double quotes unless the text has characters that need Python's own escapes."""
    if text.isprintable():
        escaped = text.replace("\\", "\\\\").replace('"', '\\"')
        return f'"{escaped}"'
    return repr(text)


def prefixed(prefix: str, atoms: Atoms) -> Atoms:
    """Code with text such as `name=` directly in front of it."""
    return [prefix + atoms[0], *atoms[1:]]


def dict_assignment(name: str, mapping: Mapping[str, Value]) -> str:
    items = [prefixed(f"{string(key)}: ", literal(value)) for key, value in mapping.items()]
    return fill(enclose(f"{name} = {{", items, "}"), indent=0, hang=len(INDENT))


def statement(start: str, expression: str, level: int = 1, hang: int = 1) -> str:
    """An indented statement, over several lines if it needs them. Its strings must have no spaces or brackets."""
    margin, code = level * INDENT, start + expression
    if len(margin + code) < WIDTH:
        return margin + code
    *inner_depths, _ = _depths(expression)
    if 0 in inner_depths or not expression.endswith((")", "]", "}")):  # it cannot span lines without more brackets
        code = f"{start}({expression})"
    return margin + fill(_pieces(code), len(margin), hang * len(INDENT))


def _depths(code: str) -> list[int]:
    """How many brackets are open after each word."""
    words = code.translate(_AS_PARENTHESES).split(" ")
    return list(accumulate([word.count("(") - word.count(")") for word in words]))


def _pieces(code: str, deepest: int = 1) -> Atoms:
    """Code cut where a line may end. Inner brackets stay whole, unless that leaves a piece too long."""
    first, *words = code.split(" ")
    pieces = [first]
    for word, depth in zip(words, _depths(code), strict=False):
        if 0 < depth <= deepest and (pieces[-1].endswith(",") or word in ("or", "else", "for")):
            pieces.append(word)
        else:
            pieces[-1] += f" {word}"
    is_too_long = max(map(len, pieces)) > WIDTH - 4 * len(INDENT)
    return _pieces(code, deepest + 1) if is_too_long and deepest < _DEEPEST_BREAK else pieces


def comment(prose: str) -> list[str]:
    if not prose:
        return []
    prose = _FORMATTER_SWITCH.sub(r"\\", prose)
    return [f"# {line}".rstrip() for line in wrap(visible(prose), WIDTH - len("# "))]


def docstring_lines(prose: str, indent: int, hang: str = "") -> list[str]:
    """Prose for the inside of a docstring. It is escaped after wrapping, so that no escape is cut in two."""
    if is_identifier(prose) and len(prose) <= WIDTH // 3:  # a parameter without a description
        return [" " * indent + prose]
    prose = visible(prose)
    room_for_escapes = max(len(_escaped(line)) - len(line) for line in prose.split("\n"))
    width = WIDTH - indent - len(_TRIPLE_QUOTE) - room_for_escapes
    margin = " " * indent
    lines = wrap(prose, max(width, WIDTH // 3), hang)
    return [margin + _escaped(line) if line else "" for line in lines]


def _escaped(line: str) -> str:
    return _UNSAFE_IN_DOCSTRING.sub(r"\\\g<0>", line) if "\\" in line or '"' in line else line


def indented(body: str) -> str:
    """A function's body, indented by one level. White space that is part of a string stays as it is."""
    continuations = _lines_that_continue_a_string(body)
    lines = []
    for number, line in enumerate(body.rstrip().split("\n"), start=1):
        if number not in continuations:
            line = INDENT + line
        if number + 1 not in continuations:
            line = line.rstrip()
        lines.append(line)
    return "\n".join(lines).lstrip("\n")


def _lines_that_continue_a_string(body: str) -> set[int]:
    # Parsing takes time, and most bodies have no string that could span lines.
    if not any(sign in body for sign in ('"""', "'''", "\\\n")):
        return set()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        tree = ast.parse(body)
    numbers: set[int] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant | ast.JoinedStr) and node.end_lineno is not None:
            numbers.update(range(node.lineno + 1, node.end_lineno + 1))
    return numbers
