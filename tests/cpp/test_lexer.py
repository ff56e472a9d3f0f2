"""The quick searches of C++ text find what the plain patterns would."""

import random
import re

import pytest

from opgen.cpp.lexer import matching_lines, without_comments


def random_texts(pieces):
    rng = random.Random(0)
    return ["".join(rng.choices(pieces, k=rng.randint(0, 12))) for _ in range(2000)]


def test_matching_lines_are_those_of_a_search_for_the_start_of_a_line():
    pattern = re.compile(r"^ *#define(?:\\\n|.)*", re.MULTILINE)
    for text in random_texts(["#define", "define", " ", "x", "\n", "\\\n"]):
        expected = [match.span() for match in pattern.finditer(text)]
        assert [match.span() for match in matching_lines(pattern, "define", text)] == expected, text


@pytest.mark.parametrize(
    ("code", "left"),
    [
        ("a/**/b", "a    b"),
        ("a/***/b*/", "a     b*/"),
        ("a/*/b*/c", "a      c"),
        ("a/* * / **\n*/b", "a         \n  b"),
        ("a/* never closed *", "a" + " " * 17),
        ('"/*"a/*"*/b', '"/*"a     b'),
    ],
)
def test_a_comment_ends_at_its_first_closing(code, left):
    assert without_comments(code) == left
