"""How each language that opgen writes spells a comment."""

import csv
import io
import json
import os
import re
from collections.abc import Iterator
from enum import Enum


class CommentStyle(Enum):
    CPP = "// {}"
    HASH = "# {}"
    MARKUP = "<!-- {} -->"
    CSV = "{}"  # CSV has no comments, so the first row's `remark` is used
    JSON = '"$comment": "{}"'  # nor has JSON, so its first value is used, under any key

    @classmethod
    def of_file(cls, path: str) -> "CommentStyle":
        suffix = os.path.splitext(path)[1].lower()
        return next((style for style in cls if suffix in style.suffixes), cls.HASH)

    @property
    def suffixes(self) -> tuple[str, ...]:
        """The usual extensions of files in this style."""
        return _SUFFIXES[self]

    def line(self, text: str) -> str:
        return self.value.format(text)

    def leading(self, text: str) -> Iterator[str]:
        """The text of each comment that comes before the file's content."""
        text = text.removeprefix("\ufeff")
        if self is CommentStyle.CSV:
            yield _first_remark(text)
            return
        if self is CommentStyle.JSON:
            yield from CommentStyle.HASH.leading(text)  # version 0.1 wrote the mark that way
            yield _first_string(text)
            return
        position = 0
        while match := _COMMENTS[self].match(text, position):
            yield match[match.lastindex or 0].strip()
            position = match.end()


_SUFFIXES = {
    CommentStyle.CPP: (".cpp", ".cc", ".cxx", ".h", ".hpp"),
    CommentStyle.HASH: (".py",),
    CommentStyle.MARKUP: (".md", ".html", ".xml"),
    CommentStyle.CSV: (".csv",),
    CommentStyle.JSON: (".json",),
}
_COMMENTS = {
    CommentStyle.CPP: re.compile(r"\s*(?://([^\r\n]*)|/\*(.*?)\*/)", re.DOTALL),
    CommentStyle.HASH: re.compile(r"\s*#([^\r\n]*)"),
    CommentStyle.MARKUP: re.compile(r"\s*(?:<!--(.*?)-->|<\?(.*?)\?>)", re.DOTALL),
}
_JSON_STRING = r'"(?:[^"\\\n]|\\.)*"'
_FIRST_STRING = re.compile(rf"\s*[\[{{](?:[\s\[{{]|{_JSON_STRING}\s*:)*({_JSON_STRING})\s*[,\]}}]")


def _first_string(text: str) -> str:
    match = _FIRST_STRING.match(text)
    try:
        return str(json.loads(match[1])) if match else ""
    except ValueError:
        return ""


def _first_remark(text: str) -> str:
    try:
        row = next(csv.DictReader(io.StringIO(text, newline="")), None)
    except csv.Error:
        return ""
    return (row.get("remark") or "").strip() if row else ""
