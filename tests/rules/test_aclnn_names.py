"""The C names of an op's aclnn parameters."""

import json

import pytest
from support.workspace import spec

from opgen.project.layout import Project
from opgen.project.sources import parse_spec
from opgen.rules.aclnn import _c_parameters


@pytest.mark.parametrize("output", ["required", "optional"])
@pytest.mark.parametrize("input_", ["required", "optional"])
def test_an_in_place_tensor_clashes_if_it_is_optional_on_both_sides(ws, input_, output):
    tensors = f"""
        inputs: {{x: T, sum: {{dtype: T, param_type: {input_}}}}}
        outputs: {{y: T, sum: {{dtype: T, param_type: {output}}}}}
    """
    findings = ws.findings("lint", ws.write("scale.yaml", spec(tensors)), "--select", "aclnn-name-clash")
    expected = ["input 'sum' has the same C parameter name, 'sumRefOptional', as output 'sum'"]
    assert [finding["message"] for finding in findings] == (expected if input_ == output == "optional" else [])


def test_the_names_are_those_of_op_build(reference_data, tmp_path):
    lines = (reference_data / "recorded/aclnn_signatures.jsonl").read_text().splitlines()
    records = [record for record in map(json.loads, lines) if record["functions"]]
    assert records
    for record in records:
        op = parse_spec(record["spec"], tmp_path / "op.yaml", Project(tmp_path)).op
        *theirs, _, _ = max((function["parameters"] for function in record["functions"]), key=len)
        assert sorted(each.name for each in _c_parameters(op)) == sorted(name for _, name in theirs), record["op"]
