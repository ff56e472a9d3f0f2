"""Keep a spec's text as text in the file that a team's template writes.

The template's own text shows which `{{ }}` are in a comment or a string. Their values are escaped for that place.
"""

import json
import posixpath
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, SupportsIndex

from opgen.base.comments import CommentStyle
from opgen.base.words import visible
from opgen.emit import cpp_text

HOLE = "\0"  # stands for a `{{ }}` in a template's own text


class SpecText(str):
    """Text from a spec that nothing has escaped yet."""

    def __getitem__(self, index: SupportsIndex | slice) -> "SpecText":
        return SpecText(super().__getitem__(index))


class MarkText(SpecText):
    """The mark, which has to stay as it is in a comment."""


class Place(NamedTuple):
    """A kind of comment or string."""

    pattern: str  # matches all of one, and has no groups
    escape: Callable[[str], str] = str
    is_comment: bool = False


class Language(NamedTuple):
    places: tuple[Place, ...] = ()  # the first that matches counts
    comment_line: str = ""  # a format; empty if the language has no comments
    string: Callable[[str], str] = str  # escapes the text between double quotes

    def places_of_holes(self, text: str) -> Iterator[Place | None]:
        """Where each `HOLE` is, in order. None is for one in code."""
        patterns = [*(f"({place.pattern})" for place in self.places), HOLE]
        for match in re.finditer("|".join(patterns), text, re.DOTALL):
            yield from [self.places[match.lastindex - 1] if match.lastindex else None] * match[0].count(HOLE)

    def comment(self, value: object) -> str:
        """Whole lines of comment."""
        if not self.comment_line:
            raise ValueError("this kind of file has no comments")
        [place] = self.places_of_holes(self.comment_line.format(HOLE))
        assert place is not None
        lines = visible(str(value)).rstrip("\n").split("\n")
        return "\n".join(self.comment_line.format(place.escape(line)).rstrip() for line in lines)

    def quoted(self, value: object) -> str:
        return f'"{self.string(str(value))}"'


def language_of(path: str) -> Language:
    name = posixpath.basename(path).lower()
    suffix = ".cmake" if name == "cmakelists.txt" else posixpath.splitext(name)[1]
    return _BY_SUFFIX.get(suffix) or _BY_STYLE[CommentStyle.of_file(path)]


def _continued(text: str, sign: str) -> str:
    """Each line after the first starts a comment, unless the template has already seen to that."""
    first, *others = visible(text).rstrip("\n").split("\n")
    return "\n".join(
        [first, *(line if line.lstrip().startswith(sign) else f"{sign} {line}".rstrip() for line in others)]
    )


def _in_hash_comment(text: str) -> str:
    return _continued(text, "#")


def _in_cmake_comment(text: str) -> str:
    """`#[[` would start a comment that ends anywhere."""
    return re.sub(r"(?m)(^[ \t]*#|\A)(?=\[=*\[)", r"\1 ", _in_hash_comment(text))


def _in_cmake_block_comment(text: str) -> str:
    return re.sub(r"\](?==*(?:\]|\Z))", "] ", visible(text))


def _in_cpp_comment(text: str) -> str:
    """A backslash at the end of a line, or its trigraph, would make the next line part of the comment."""
    return re.sub(r"(?m)(\\|\?\?/)[ \t]*$", r"\1 //", _continued(text, "//"))


def _in_cpp_block_comment(text: str) -> str:
    text = re.sub(r"(?m)(\\|\?\?/)[ \t]*$", r"\1 .", visible(text))
    return re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)", r"\\", text)


def _in_markup_comment(text: str) -> str:
    return re.sub(r"-(?=-)", "- ", visible(text))


def _in_cpp_string(text: str) -> str:
    return "".join(piece[1:-1] for piece in cpp_text.string_literals(text))


def _in_json_string(text: str) -> str:
    """Python, YAML and TOML read these escapes too."""
    escaped = json.dumps(text, ensure_ascii=False)[1:-1]
    return re.sub("[\x7f-\x9f\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", escaped)


def _in_python_single_quotes(text: str) -> str:
    return _in_json_string(text).replace("'", "\\'")


def _in_docstring(text: str) -> str:
    return re.sub(r"""\\|(["'])(?=\1|\Z)|\A["']""", r"\\\g<0>", visible(text))


def _in_cmake_string(text: str) -> str:
    return re.sub(r'[\\"$]', r"\\\g<0>", text).replace("\n", "\\n")


def _in_shell_string(text: str) -> str:
    return re.sub(r'[\\"$`]', r"\\\g<0>", text)


def _in_shell_single_quotes(text: str) -> str:
    return text.replace("'", "'\\''")


def _in_csv_string(text: str) -> str:
    return text.replace('"', '""')


_DOUBLE_QUOTES = r'"(?:[^"\\\n]|\\.)*"'
_SINGLE_QUOTES = r"'(?:[^'\\\n]|\\.)*'"
_DOUBLE_QUOTES_OVER_LINES = r'"(?:[^"\\]|\\.)*"'
_HASH_AFTER_SPACE = Place(r"(?<!\S)#[^\n]*", _in_hash_comment, is_comment=True)

_BY_STYLE = {
    CommentStyle.CPP: Language(
        (
            Place(r"//[^\n]*", _in_cpp_comment, is_comment=True),
            Place(r"/\*.*?\*/", _in_cpp_block_comment, is_comment=True),
            Place(r'R"\w*\(.*?\)\w*"'),
            Place(r"'(?:[^'\\]|\\.)'"),
            Place(_DOUBLE_QUOTES, _in_cpp_string),
        ),
        "// {}",
        _in_cpp_string,
    ),
    CommentStyle.HASH: Language((_HASH_AFTER_SPACE, Place(_DOUBLE_QUOTES, _in_json_string)), "# {}", _in_json_string),
    CommentStyle.MARKUP: Language(
        (Place(r"<!--.*?-->", _in_markup_comment, is_comment=True),), "<!-- {} -->", _in_json_string
    ),
    CommentStyle.CSV: Language((Place(r'"[^"]*"', _in_csv_string),), "", _in_csv_string),
    CommentStyle.JSON: Language((Place(_DOUBLE_QUOTES, _in_json_string),), "", _in_json_string),
}
_BY_SUFFIX = {
    ".py": Language(
        (
            Place(r"#[^\n]*", _in_hash_comment, is_comment=True),
            Place(r'""".*?"""' + r"|'''.*?'''", _in_docstring),
            Place(_DOUBLE_QUOTES, _in_json_string),
            Place(_SINGLE_QUOTES, _in_python_single_quotes),
        ),
        "# {}",
        _in_json_string,
    ),
    ".cmake": Language(
        (
            Place(r"#\[=*\[.*?\]=*\]", _in_cmake_block_comment, is_comment=True),
            Place(r"#[^\n]*", _in_cmake_comment, is_comment=True),
            Place(_DOUBLE_QUOTES_OVER_LINES, _in_cmake_string),
        ),
        "# {}",
        _in_cmake_string,
    ),
    ".sh": Language(
        (
            _HASH_AFTER_SPACE,
            Place(r"\\."),
            Place(_DOUBLE_QUOTES_OVER_LINES, _in_shell_string),
            Place(r"'[^']*'", _in_shell_single_quotes),
        ),
        "# {}",
        _in_shell_string,
    ),
}
