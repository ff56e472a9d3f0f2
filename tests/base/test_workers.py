"""Batches of work, and their steps."""

import os
from pathlib import Path

import pytest

from opgen.base.findings import Finding, Location, OpgenError
from opgen.base.workers import each_attempted, mapped


@pytest.mark.parametrize("cores", [1, 2])
@pytest.mark.parametrize("size", [0, 1, 4, 5, 36, 100])
def test_every_item_has_its_result_in_order(monkeypatch, cores, size):
    monkeypatch.setattr(os, "cpu_count", lambda: cores)
    assert list(mapped(str, range(size))) == [str(number) for number in range(size)]


def test_an_error_takes_the_place_of_its_item_in_every_later_step():
    error = OpgenError(Finding("unreadable-file", Location(Path("a")), "zero"))

    def halved(number):
        if number == 0:
            raise error
        return number // 2

    assert each_attempted(halved, each_attempted(halved, [4, 0, 1, 8])) == [1, error, error, 2]
