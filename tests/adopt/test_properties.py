"""What `import` writes reads back with the same meaning, on seeded random input."""

import string
from pathlib import Path

from hypothesis import example, given
from hypothesis import strategies as st
from support.meaning import meaning
from support.random_specs import write_random_specs
from support.strategies import tables

from opgen.adopt.variable_groups import as_rows, split
from opgen.adopt.writer import dump
from opgen.spec.signatures import expand
from opgen.yamldoc.parser import parse


def test_rendered_defs_import_back_to_the_same_meaning(ws):
    cases = write_random_specs(ws, seed=2, count=50)
    ws.run("render")
    expected = {name: meaning(ws.show(f"specs/{name}.yaml")) for name in cases}
    (ws.root / "specs").rename("originals")
    ws.run("import", "generated", "-o", "imported")
    assert {name: meaning(ws.show(f"imported/op_host/{name}.yaml")) for name in cases} == expected
    assert ws.run("diff", "originals", "imported").stdout == "No change in meaning.\n"


@given(tables(), st.integers(1, 3))
def test_groups_multiply_back_to_their_columns(rows, slow):
    rows = [(*row, str(step)) for step in range(slow) for row in rows]
    columns = {f"V{index}": column for index, column in enumerate(zip(*rows, strict=True))}
    bindings = []
    for group in split(columns):
        bindings.append([dict(zip(group, words, strict=True)) for row in as_rows(group) for words in expand(row)])
    merged = [{name: word for part in parts for name, word in part.items()} for parts in expand(bindings)]
    assert {name: tuple(row[name] for row in merged) for name in columns} == columns


text = st.text(st.characters(exclude_characters="\0", exclude_categories=["Cs"]), max_size=30) | st.text("aT1.-:, #\n'")
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | text
keys = st.text(string.ascii_letters + ".", min_size=1, max_size=4)
values = st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(keys, inner), max_leaves=20)


@given(values)
@example(5e-324)
def test_written_yaml_reads_back_as_it_was(value):
    assert parse(dump({"key": value}), Path("a.yaml")).data == {"key": value}
