"""Folding a table of signatures does not change its meaning."""

import itertools

from hypothesis import given
from support.strategies import tables

from opgen.model import grid


@given(tables())
def test_folded_rows_allow_the_same_signatures(rows):
    allowed = []
    for cells in grid.folded(zip(*rows, strict=True)):
        allowed += itertools.product(*cells)
    assert sorted(allowed) == sorted(set(rows))
