"""The C names of an op's aclnn parameters."""

import pytest
from support.workspace import spec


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
