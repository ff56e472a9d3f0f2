"""The faults of an InferShape that show without a rule."""

from pathlib import Path

import pytest
import yaml

import opgen
from opgen.model.call_reading import read_call
from opgen.model.derive_prototype import derive_prototype
from opgen.native.compiling import compile_file
from opgen.native.guessing import Guesser
from opgen.native.kit_calls import kit_calls
from opgen.native.locate import inference_in
from opgen.native.probe import probe
from opgen.native.session import Session
from opgen.native.subject import Subject
from opgen.native.unknowns import contradicts
from opgen.shapes.call import Call, TensorCase

SOURCE = Path(__file__).with_name("faulty_infershape.cpp")
TWO_INPUTS = "inputs: {x: float32, w: int64}\n"
STATIC_RANK = "aicore: [{socs: [ascend910b], config: {dynamic_rank_support: false}}]\n"
CSV = "specs/tests/st/ttk_kernel_scale_st.csv"
HEADER = "op_name,input_shapes,input_dtypes,attributes,is_enabled\n"


@pytest.fixture(scope="module")
def session(tools):
    with Session(compile_file(tools, SOURCE).executable, SOURCE) as running:
        yield running


@pytest.fixture
def define(ws):
    def run(op, changes=""):
        return opgen.load(ws.spec(f"op: {op}\nsignatures: {{U: [float32]}}\noutputs: {{y: U}}\n{changes}"))._definition

    return run


@pytest.fixture
def probed(define, session):
    def run(op, changes=TWO_INPUTS, **options):
        definition = define(op, changes)
        subject = Subject(definition, derive_prototype(definition), SOURCE, inference_in(SOURCE)[op], session)
        return probe(subject, **options)

    return run


def pasted(finding):
    [case] = yaml.safe_load(finding.hint.rpartition("'cases':")[2]).values()
    return case


@pytest.mark.parametrize("op", ["Copy", "Merge"])
def test_correct_code_has_no_finding(probed, op):
    result = probed(op)
    assert result.accepted
    assert result.findings == []


def test_a_wrong_shape_is_reported_once_with_a_small_case(probed, define):
    [finding] = probed("Halve").findings
    assert finding.rule == "infershape-unknowns"
    assert finding.message == (
        "InferShape of Halve gives 'y' the shape [0] when a dimension of 'x' is unknown, but [1] when all is known"
    )
    assert finding.location.path == SOURCE
    call = read_call(define("Halve", TWO_INPUTS), pasted(finding)["inputs"], {})
    assert [tensor.shape for tensor in call.tensors] == [(-1,), (2,)]


def test_a_rank_is_hidden_only_if_the_def_allows_it(probed):
    [finding] = probed("Matrix").findings
    assert "rejects a call only because the rank of" in finding.message
    assert "x must be a matrix" in finding.message
    assert "x must be a matrix" in finding.location.source
    assert probed("Matrix", TWO_INPUTS + STATIC_RANK).findings == []


def test_a_value_is_hidden_only_if_it_may_not_be_constant(probed):
    inputs = "inputs: {{x: float32, w: {{dtype: int64, value_depend: {}}}}}\n"
    [finding] = probed("Fill", inputs.format("optional")).findings
    assert finding.rule == "infershape-crash"
    assert finding.message.endswith("when 'w' is not constant")
    assert "GetData" in finding.location.source
    assert probed("Fill", inputs.format("required")).findings == []


def test_a_dimension_that_is_broadcast_is_hidden(probed):
    [finding] = probed("Larger").findings
    assert sorted(pasted(finding)["inputs"].values()) == [[-1], [1]]


def test_missing_dimensions_are_one_cause(probed):
    [finding] = probed("Columns", TWO_INPUTS + STATIC_RANK).findings
    assert finding.rule == "infershape-crash"
    assert "GetDim" in finding.location.source


def test_a_guess_is_not_believed_if_its_ranks_differ_from_all_cases(probed):
    cases = "cases: {usual: {inputs: {x: [2, 3, 4], w: [4]}}}\n"
    assert probed("Columns", TWO_INPUTS + STATIC_RANK + cases).findings == []


def test_a_dimension_of_an_unknown_rank_may_be_read_but_not_used(probed):
    changes = TWO_INPUTS + "cases: {usual: {inputs: {x: [2, 3, 4], w: [4]}}}\n"
    assert probed("ReadsEarly", changes).findings == []
    assert [finding.rule for finding in probed("Columns", changes).findings] == ["infershape-crash"]


def test_an_optional_input_is_left_out(probed):
    [finding] = probed("NeedsBoth", "inputs: {x: float32, w: {dtype: int64, param_type: optional}}\n").findings
    assert finding.rule == "infershape-crash"
    assert list(pasted(finding)["inputs"]) == ["x"]


@pytest.mark.parametrize(("op", "noun"), [("Nothing", "shape"), ("NoDtype", "dtype"), ("OnlyDtype", "dtype")])
def test_an_unset_output(probed, op, noun):
    [finding] = probed(op).findings
    assert finding.rule == "infershape-unset"
    assert finding.message.endswith(f"succeeds without setting the {noun} of 'y'")


def test_the_literals_of_the_file_lead_to_an_accepted_call(probed):
    accepted = probed("Picky", "inputs: {x: float32}\nattrs: {mode: string}\n" + STATIC_RANK).accepted
    assert {(call.attrs["mode"], call.inputs["x"].shape[1]) for call in accepted} == {("wide", 777)}


def test_no_accepted_call(probed):
    [finding] = probed("Never").findings
    assert finding.rule == "not-tested"
    assert finding.message.endswith("not ready")


def test_a_guess_keeps_values_in_a_dtype_that_holds_them(ws):
    case = "cases: {odd: {inputs: {x: {value: [.nan]}}}}"
    definition = opgen.load(ws.spec(f"signatures: {{T: [float32, int32]}}\n{case}"))._definition
    guesser = Guesser(definition, "", ["x"], seed=0)
    call = guesser.typed(definition.testing.cases[0].call)
    tensors = [guesser.mutated(call).inputs["x"] for _ in range(200)]
    assert {tensor.dtype for tensor in tensors if tensor.value == call.inputs["x"].value} == {"float32"}


def test_the_seed_decides_the_calls(probed):
    assert probed("Copy", seed=1).accepted == probed("Copy", seed=1).accepted != probed("Copy", seed=2).accepted


def test_a_row_of_the_csv_is_preferred_and_keeps_its_ranks(probed, ws):
    ws.write(CSV, HEADER + "halve,\"((64, 900, 64), (900,))\",\"('float32', 'int64')\",{},True\n")
    [finding] = probed("Halve").findings
    assert "the op's CSV" in finding.hint
    assert pasted(finding) == {"inputs": {"x": [-1, 3, 2], "w": [3]}}


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_rows_become_calls(define, ws, start, newline):
    rows = [
        "scale,\"((5, 6), (4,))\",\"('float32', 'int64')\",\"{'w': [[1, 2], [3, 4]], 'axes': 1}\",True",
        "scale,\"((5,), (1,))\",\"('float32', 'int64')\",\"{'w': [7, 8]}\",",
        "scale,\"((1,), (1,))\",\"('float32', 'int64')\",{},False",
        "other,\"((2,), (1,))\",\"('float32', 'int64')\",{},True",
        "scale,\"((3,), (1,))\",\"('float32', 'int64')\",\"{'axis': exit()}\",True",
    ]
    ws.write(CSV, (start + HEADER + "\n".join(rows)).replace("\n", newline))
    definition = define("Scale", TWO_INPUTS + "attrs: {axis: {type: int, default: 0}}\n")
    assert list(kit_calls(definition, ["w"])) == [
        Call(
            {"x": TensorCase((5, 6), dtype="float32"), "w": TensorCase((4,), (1, 2, 3, 4), dtype="int64")}, {"axis": 1}
        ),
        Call({"x": TensorCase((5,), dtype="float32"), "w": TensorCase((2,), (7, 8), dtype="int64")}, {"axis": 0}),
    ]


@pytest.mark.parametrize(
    ("partial", "full", "is_wrong"),
    [
        ((-2,), (2, 3), False),
        ((-1, 3), (2, 3), False),
        ((4,), (-1,), False),
        ((0, 3), (2, 3), True),
        ((-2, 3), (2, 3), True),
        ((-1,), (2, 3), True),
    ],
)
def test_contradicts(partial, full, is_wrong):
    assert contradicts(partial, full) == is_wrong
