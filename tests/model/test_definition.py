"""A definition's tables."""

from dataclasses import replace
from pathlib import Path

from support.workspace import spec

from opgen.spec.build import read_spec


def test_a_copy_shares_its_tables_only_while_its_op_is_the_same():
    definition = read_spec(spec(), Path("scale.yaml"), {})
    other = read_spec(spec("aicore: [{socs: [ascend950]}]"), Path("scale.yaml"), {})
    assert replace(definition, name="copy").tables is definition.tables
    assert list(replace(definition, op=other.op).tables) == ["ascend950"]
