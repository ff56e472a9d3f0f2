"""Seeded random specs, through the compiler and through a round trip."""

import random
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support.meaning import meaning
from support.random_specs import random_spec

from opgen.adopt.axes import as_rows, split
from opgen.adopt.writer import dump
from opgen.model import grid
from opgen.spec.signatures import expand
from opgen.yamldoc.parser import parse


@pytest.fixture(params=[1, 2])
def cases(request, ws):
    rng = random.Random(request.param)
    cases = {f"op{number}": random_spec(rng, number) for number in range(25)}
    for name, case in cases.items():
        ws.write(f"specs/{name}.yaml", case.text)
    ws.run("render")
    return cases


def test_compiled_defs_say_what_their_specs_say(ws, compiled, cases):
    printed = compiled(*(f"generated/op_host/{name}_def.cpp" for name in cases))
    for (name, case), registration in zip(cases.items(), printed, strict=True):
        tables = {
            soc: {t["name"]: list(zip(t["dtype"], t["format"], strict=True)) for t in chip["inputs"] + chip["outputs"]}
            for soc, chip in registration["socs"].items()
        }
        assert (registration["op"], tables, registration["attrs"]) == (case.op, case.tables, meaning(case.attrs))
        assert registration == meaning(ws.show(f"specs/{name}.yaml"))


def test_rendered_defs_import_back_to_the_same_meaning(ws, cases):
    expected = {name: meaning(ws.show(f"specs/{name}.yaml")) for name in cases}
    (ws.root / "specs").rename("originals")
    ws.run("import", "generated", "-o", "imported")
    assert {name: meaning(ws.show(f"imported/op_host/{name}.yaml")) for name in cases} == expected
    assert ws.run("diff", "originals", "imported").stdout == "No change in meaning.\n"


tables = st.integers(1, 4).flatmap(lambda width: st.lists(st.tuples(*[st.sampled_from("abc")] * width), min_size=1))


@given(tables, st.integers(1, 3))
def test_axes_multiply_back_to_their_columns(rows, slow):
    rows = [(*row, str(step)) for step in range(slow) for row in rows]
    columns = {f"V{index}": column for index, column in enumerate(zip(*rows, strict=True))}
    bindings = []
    for names, packed in map(as_rows, split(columns)):
        bindings.append([dict(zip(names, words, strict=True)) for row in packed for words in expand(row)])
    merged = [{name: word for part in parts for name, word in part.items()} for parts in expand(bindings)]
    assert {name: tuple(row[name] for row in merged) for name in columns} == columns


@given(tables)
def test_folded_rows_allow_the_same_signatures(rows):
    assert sorted(row for cells in grid.folded(zip(*rows, strict=True)) for row in expand(cells)) == sorted(set(rows))


text = st.text(st.characters(exclude_characters="\0", exclude_categories=["Cs"]), max_size=30) | st.text("aT1.-:, #\n'")
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | text
values = st.recursive(
    scalars, lambda inner: st.lists(inner) | st.dictionaries(st.from_regex(r"[a-zA-Z.]{1,4}", fullmatch=True), inner)
)


@given(values)
@example(5e-324)
def test_written_yaml_reads_back_as_it_was(value):
    assert parse(dump({"key": value}), Path("a.yaml")).data == {"key": value}
