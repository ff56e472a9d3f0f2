"""Long strings in generated C++."""

import pytest

from opgen.emit.infershape.code import string, wrapped
from opgen.emit.layout import WIDTH


def test_a_text_that_fits_its_line_is_one_literal():
    text = " ".join(["word"] * 21)
    assert '" "' in string(text)
    assert wrapped([f"f({string(text)});"]) == f'f("{text}");'


def test_a_longer_text_is_broken_only_between_lines():
    lines = wrapped([f"f({string(' '.join(['word'] * 70))});"]).splitlines()
    assert len(lines) > 2
    assert all(line.count('"') == 2 and len(line) <= WIDTH for line in lines)


@pytest.mark.parametrize("line", ['f("a ", " ", "b");', 'f("?" "?/");', 'f("a \\" " , "b");', '// "a " "b"'])
def test_other_literals_stay_apart(line):
    assert wrapped([line]) == line
