"""The lexical level of C++: comments, literals and tokens."""

import re
from collections.abc import Iterable, Iterator

# The alternatives for a string or character literal. A search is several times faster if each alternative of its
# pattern starts with a fixed character, so these look behind only after their first character, and are in no group.
STRING = (
    r'R(?<!\wR)"(?P<fence>[^\s()\\]{0,16})\((?s:.*?)(?:\)(?P=fence)"|\Z)'
    r'|"(?:[^"\\\n]|\\(?s:.))*"?'
    r"|'(?<!\w')(?:[^'\\\n]|\\.){1,8}'"
)
IDENTIFIER = re.compile(r"[A-Za-z_]\w*")
IF_DIRECTIVES = ("if", "ifdef", "ifndef")
_COMMENT = re.compile(rf"{STRING}|//(?:.*\\\n)*.*|/\*[^*]*(?:\*+[^*/][^*]*)*\**/?|\xa0")
_TOKEN = re.compile(
    rf"{STRING}|\.?\d(?:[eEpP][-+]|[\w.'])*|\w+|\s+|\\\n|\.\.\.|##|::|->|&&|\|\||<<|>>|[-+*/<>=!]=|\+\+|--|(?s:.)"
)
_ESCAPE = re.compile(rb"\\(?:([0-7]{1,3})|x([0-9a-fA-F]+)|u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})|(.))", re.DOTALL)
_SIMPLE_ESCAPES = {
    b"a": b"\a",
    b"b": b"\b",
    b"f": b"\f",
    b"n": b"\n",
    b"r": b"\r",
    b"t": b"\t",
    b"v": b"\v",
    b"\n": b"",
}


def blank(text: str) -> str:
    """Spaces in place of the text, so that lines and columns stay as they were."""
    if "\n" not in text:
        return " " * len(text)
    return "\n".join([" " * len(line) for line in text.split("\n")])


def without_comments(text: str) -> str:
    """Blank the comments, and the no-break spaces outside literals."""
    return _COMMENT.sub(lambda match: blank(match[0]) if match[0].startswith(("/", "\xa0")) else match[0], text)


def blank_comments(text: str, pattern: re.Pattern[str]) -> str:
    """Blank only the comments that the pattern matches whole."""
    return _COMMENT.sub(lambda match: blank(match[0]) if pattern.fullmatch(match[0]) else match[0], text)


def comments(text: str) -> Iterator[re.Match[str]]:
    return (match for match in _COMMENT.finditer(text) if match[0].startswith("/"))


def matching_lines(pattern: re.Pattern[str], word: str, text: str) -> Iterator[re.Match[str]]:
    """The matches that start at the start of a line with `word` in it. A search for `^` is many times slower."""
    position = 0
    while (found := text.find(word, position)) >= 0:
        match = pattern.match(text, text.rfind("\n", 0, found) + 1)
        if match:
            yield match
        position = text.find("\n", max(found, match.end() if match else 0)) + 1
        if not position:
            return


def blanked(text: str, matches: Iterable[re.Match[str]]) -> str:
    pieces, position = [], 0
    for match in matches:
        pieces += [text[position : match.start()], blank(match[0])]
        position = match.end()
    return "".join([*pieces, text[position:]])


def tokens(text: str) -> list[str]:
    """Tokens and the blanks between them."""
    return [match[0] for match in _TOKEN.finditer(text)]


def is_blank(token: str) -> bool:
    return token.isspace() or token == "\\\n"


def unquoted(literal: str) -> str:
    """The text of a string or character literal. Raises `ValueError` if it is not plain UTF-8."""
    if "\ufffd" in literal or literal[0] not in "R\"'":
        raise ValueError(literal)
    if literal[0] == "R":
        return literal[literal.index("(") + 1 : literal.rindex(")")]

    def unescaped(match: re.Match[bytes]) -> bytes:
        octal, hexadecimal, short, long, other = match.groups()
        if other:
            return _SIMPLE_ESCAPES.get(other, other)
        if octal:
            return bytes([int(octal, 8)])
        if hexadecimal:
            return bytes([int(hexadecimal, 16)])
        return chr(int(short or long, 16)).encode()

    return _ESCAPE.sub(unescaped, literal[1:-1].encode()).decode()
