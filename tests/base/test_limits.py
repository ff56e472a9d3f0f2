"""Input past a limit is refused before the work that it would cause."""

import tracemalloc

import pytest
from support.workspace import BODY, cpp_def, spec

from opgen.base import limits

EIGHT = "[int8, int16, int32, int64, uint8, uint16, uint32, uint64]"
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}*a{n}]\n" for n in range(12))

TOO_MUCH = {
    "size.yaml": spec() + "#" * limits.FILE_BYTES,
    "nesting.yaml": "op: " + "[" * 50_000,
    "aliases.yaml": BOMB,
    "axes.yaml": spec("signatures:\n" + "".join(f"  {name}: {EIGHT}\n" for name in "TABCDEFGHIJK")),
    "cells.yaml": spec(f"signatures:\n  {', '.join('TABCDEFGHIJK')}: [[{', '.join([EIGHT] * 12)}]]"),
    "crossing.yaml": spec("inputs:\n" + "".join(f"  x{n}: {{dtype_list: {EIGHT}}}\n" for n in range(12))),
    "tensors.yaml": spec("inputs:\n" + "".join(f"  x{n}: T\n" for n in range(2000))),
    "chips.yaml": spec("aicore:\n" + "".join(f"  - socs: [chip{n}]\n" for n in range(300))),
    "size.cpp": cpp_def(BODY) + " " * limits.FILE_BYTES,
    "loop.cpp": cpp_def("while (true) {}"),
    "recursion.cpp": cpp_def("Deep();", before="void Deep() { Deep(); }"),
    "fill.cpp": cpp_def("std::vector<int> many(2000000000, 1);"),
    "growth.cpp": cpp_def('std::string text = "x"; for (;;) text += text;'),
    "macros.cpp": cpp_def("M30", before="#define M0 x\n" + "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(30))),
    "include.cpp": '#include "include.cpp"\n',
    "negations.cpp": cpp_def(f"int n = {'!' * 5000}1;"),
    "parentheses.cpp": cpp_def(f"int n = {'(' * 5000}1{')' * 5000};"),
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_too_much_is_refused(ws, name):
    assert ws.rules("lint", ws.write(name, TOO_MUCH[name])) == ["limit-exceeded"]


@pytest.mark.parametrize("name", ["aliases.yaml", "axes.yaml", "cells.yaml", "crossing.yaml", "fill.cpp"])
def test_the_refusal_comes_before_the_memory_is_taken(ws, name):
    path = ws.write(name, TOO_MUCH[name])
    ws.rules("lint", path)  # so that imports do not count
    tracemalloc.start()
    ws.rules("lint", path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10_000_000


def test_an_op_larger_than_any_public_one_is_within_the_limits(ws):
    axes = "".join(f"  {name}: {EIGHT}\n" for name in "TAB")
    ws.spec(f"signatures:\n{axes}inputs:\n" + "".join(f"  x{n}: {'TAB'[n % 3]}\n" for n in range(64)))
    ws.run("render")
    assert len(ws.show("specs/scale.yaml")["inputs"][63]["dtype"]) == 512


@pytest.mark.parametrize("chip", ["{socs: [ascend910b]}", "{socs: [ascend910b], inputs: {x0: U}}"])
@pytest.mark.parametrize(("inputs", "rules"), [(9, []), (10, ["limit-exceeded"])])
def test_the_limit_on_cells_counts_signatures_times_tensors(ws, monkeypatch, chip, inputs, rules):
    monkeypatch.setattr(limits, "TABLE_CELLS", 8 * 8 * 10)
    tensors = "".join(f"  x{n}: {'TU'[n % 2]}\n" for n in range(inputs))
    ws.spec(f"signatures: {{T: {EIGHT}, U: {EIGHT}}}\ninputs:\n{tensors}aicore: [{chip}]")
    assert ws.rules("lint") == rules
