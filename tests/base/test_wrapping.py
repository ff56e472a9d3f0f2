"""Widths on a screen, and where lines break."""

# ruff: noqa: RUF001

import random
import re

import pytest

from opgen.base.wrapping import cut, display_width, unwrap, wrap


@pytest.mark.parametrize(
    ("text", "width"),
    [("", 0), ("abc", 3), ("张量x", 5), ("，Ａ", 4), ("e\u0301", 1), ("か\u3099", 2), ("a\u200db", 2), ("√×", 2)],
)
def test_display_width(text, width):
    assert display_width(text) == width


@pytest.mark.parametrize(
    ("text", "width", "lines"),
    [
        ("一二三四五六七", 6, ["一二三", "四五六", "七"]),
        ("一二三四五六七", 7, ["一二三", "四五六", "七"]),
        ("一二三。四", 6, ["一二", "三。四"]),
        ("一二（三）四", 6, ["一二", "（三）", "四"]),
        ("一二float16三", 9, ["一二", "float16三"]),
        ("一二`a 三`四", 8, ["一二", "`a 三`四"]),
        ("一二三，四五六七", 12, ["一二三，", "四五六七"]),
        ("一，二三四五六七", 12, ["一，二三四五", "六七"]),
        ("INT8、INT16、INT32", 14, ["INT8、INT16、", "INT32"]),
        ("一二三_四", 7, ["一二", "三_四"]),
        ("一二か\u3099四", 6, ["一二か\u3099", "四"]),
        ("가나 다라마 바", 8, ["가나", "다라마", "바"]),
        ("one two\\ three", 10, ["one", "two\\ three"]),
        ("one t??/ three", 10, ["one", "t??/ three"]),
        ("first n - 1", 7, ["first", "n - 1"]),
        ("see https://example.org/a/long/path now", 10, ["see", "https://example.org/a/long/path", "now"]),
        ("  one two\n\nthree", 7, ["  one", "two", "", "three"]),
    ],
)
def test_where_lines_break(text, width, lines):
    assert wrap(text, width) == lines


def test_later_lines_hang():
    assert wrap("一二三四五六\n七", 8, "  ") == ["一二三四", "  五六", "  七"]


def test_unwrap_adds_spaces_only_outside_chinese():
    assert unwrap("one\n two\n\n一二\n三，\nx\n四") == "one two 一二三，x 四"


WORDS = ["张", "量", "的形状", "输入，", "结果。", "（可选）", "甲、乙；", "float16 ", "x_ref ", "e\u0301 ", "`a + b` "]
WORDS += ["- ", "1. ", "a\\ b ", "??/ c ", "字*/字", " ", "Ａ字"]


@pytest.mark.parametrize("seed", range(200))
def test_wrapping_keeps_the_text_and_the_width(seed):
    rng = random.Random(seed)
    text = "".join(rng.choices(WORDS, k=rng.randint(1, 150))).strip()
    width = rng.randint(24, 120)
    lines = wrap(text, width)

    assert max(map(display_width, lines)) <= width
    assert re.fullmatch(" *".join(map(re.escape, lines)), text)
    assert re.findall("[a-z0-9_]+|`.*?`", "\n".join(lines)) == re.findall("[a-z0-9_]+|`.*?`", text)
    assert not re.search("\n[，。、；）\u0301]|(（|\\\\|\\?\\?/)\n", "\n".join(lines))

    pieces = cut(text, width)
    assert "".join(pieces) == text
    assert max(map(display_width, pieces)) <= width
