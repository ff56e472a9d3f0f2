"""How hand-written inference differs from a spec."""

import pytest
from support.hand_written import infershape

from opgen.native.comparison import compare
from opgen.native.differences import DifferenceKind as Kind
from opgen.native.locate import find_inference
from opgen.native.runner import open_subject
from opgen.project.settings import find_project
from opgen.project.sources import load_spec
from opgen.run.case_text import case_text

FAIL = "return ge::GRAPH_FAILED;"
EACH_AXIS = "for (size_t i = 0; i < x->GetDimNum(); ++i)"
UNKNOWN_RANK = "x->GetDimNum() == 1 && x->GetDim(0) == -2"


@pytest.fixture
def compared(ws, tools):
    """The kind, the message and the case of each difference."""

    def run(changes, code):
        project = find_project()
        definition = load_spec(ws.spec(changes), project)
        path = ws.write("specs/scale_infershape.cpp", code)
        with open_subject(tools, definition, find_inference(definition, project), path) as subject:
            differences = compare(subject, calls=30).differences
            return [
                (each.kind, each.finding(subject).message, case_text(definition, each.call)) for each in differences
            ]

    return run


def test_equal_inference_has_no_difference(compared):
    code = infershape(dtype="context->SetOutputDataType(0, context->GetInputDataType(0));")
    assert compared("shapes: y = x", code) == []


def test_another_shape_is_reported_once_with_the_smallest_call(compared):
    code = infershape("*y = *x; if (x->GetDimNum() > 1 && x->GetDim(1) > 2) y->SetDim(1, 2);")
    [(kind, message, case), *others] = compared("signatures: {T: [float32]}\nshapes: y = x", code)
    assert kind is Kind.SHAPE
    assert message == "Scale: InferShape gives 'y' the shape [1, 2], and the rule gives [1, 3]"
    assert case.endswith(": {inputs: {x: [1, 3]}}")
    assert others == []


def test_each_check_that_only_one_has_is_reported(compared):
    changes = """
        attrs: {n: {type: int, default: 1}}
        shapes: |
          assert n >= 0, "n is negative"
          y = x
    """
    code = infershape(f"""
        if (x->GetDimNum() > 8) {{ OP_LOGE(context, "rank %zu", x->GetDimNum()); {FAIL} }}
        if (*context->GetAttrs()->GetInt(0) > 65535) {{ OP_LOGE(context, "n is too large"); {FAIL} }}
        *y = *x;""")
    reason = "'n >= 0' failed: n is negative (x has shape [1], n is -1)"
    assert {(kind, message) for kind, message, _ in compared(changes, code)} == {
        (Kind.ONLY_RULE_REJECTS, f"Scale: InferShape accepts a call that the rule rejects: {reason}"),
        (Kind.ONLY_CPP_REJECTS, "Scale: InferShape rejects a call that the rule accepts: rank 9"),
        (Kind.ONLY_CPP_REJECTS, "Scale: InferShape rejects a call that the rule accepts: n is too large"),
    }


@pytest.mark.parametrize(
    ("rule", "body", "kind"),
    [
        ("y = x", f"*y = *x; {EACH_AXIS} if (x->GetDim(i) < 0) *y = gert::Shape({{-2}});", Kind.RULE_KNOWS_MORE),
        ("y = [prod(x) - prod(x)]", "*y = gert::Shape({0});", Kind.CPP_KNOWS_MORE),
        ("y = [rank(x)]", "*y = gert::Shape({static_cast<int64_t>(x->GetDimNum())});", Kind.CPP_MISHANDLES_UNKNOWN),
        ("y = x", f"if ({UNKNOWN_RANK}) {FAIL} *y = *x;", Kind.CPP_MISHANDLES_UNKNOWN),
    ],
)
def test_unknown_shapes_are_compared(compared, rule, body, kind):
    assert [each[0] for each in compared(f"shapes: {rule}", infershape(body))] == [kind]


def test_cases_are_compared_without_a_rule(compared):
    changes = """
        cases:
          right: {inputs: {x: [2]}, outputs: {y: [2]}}
          other_shape: {inputs: {x: [3]}, outputs: {y: [4]}}
          rejected: {inputs: {x: [1, 1, 1]}}
          accepted: {inputs: {x: [5]}, fails: true}
          right_to_fail: {inputs: {x: [2, 2, 2]}, fails: true}
    """
    found = compared(changes, infershape(f"if (x->GetDimNum() == 3) {FAIL} *y = *x;"))
    assert [(kind, message) for kind, message, _ in found] == [
        (Kind.CASE, "Scale: InferShape gives 'y' the shape [3], and case 'other_shape' gives [4]"),
        (Kind.CASE, "Scale: InferShape rejects case 'rejected'"),
        (Kind.CASE, "Scale: case 'accepted' should fail, but InferShape accepts it"),
    ]


def test_dtypes_are_compared_unless_the_spec_does_not_infer_them(compared):
    code = infershape(dtype="context->SetOutputDataType(0, ge::DT_FLOAT16);")
    [(kind, message, _)] = compared("shapes: y = x", code)
    assert kind is Kind.DTYPE
    assert (
        message == "Scale: when 'x' is float32, InferDataType gives 'y' the dtype float16, and the spec gives float32"
    )
    assert compared("shapes: y = x\ninfer: [shape]", code) == []


def test_each_chip_is_compared_with_its_own_signatures(compared):
    changes = """
        aicore: [{socs: [ascend910b]}, {socs: [ascend950], signatures: {T: [int8]}}]
        shapes: y = x
    """
    code = infershape(f"""
        fe::PlatformInfo platform;
        fe::OptionalInfo optional;
        fe::PlatformInfoManager::Instance().GetPlatformInfoWithOutSocVersion(platform, optional);
        const bool isNew = platform.str_info.short_soc_version == "Ascend950";
        if (isNew != (context->GetInputDesc(0)->GetDataType() == ge::DT_INT8)) {FAIL}
        *y = isNew ? gert::Shape({{7}}) : *x;""")
    [(kind, message, _)] = [each for each in compared(changes, code) if each[0] is not Kind.CPP_KNOWS_MORE]
    assert kind is Kind.SHAPE
    assert message.endswith("(on ascend950)")


def test_attributes_are_passed_in_the_order_of_the_prototype(ws, compared):
    prototype = """REG_OP(Scale).INPUT(x, TensorType::ALL()).OUTPUT(y, TensorType::ALL())
        .ATTR(extra, Int, 9).ATTR(b, Int, 2).ATTR(a, Int, 1).OP_END_FACTORY_REG(Scale)"""
    ws.write("specs/op_graph/scale_proto.h", prototype)
    changes = "attrs: {a: {type: int, default: 1}, b: {type: int, default: 2}}\nshapes: y = [9, max(b, 0), max(a, 0)]"
    body = (
        "y->SetDimNum(0); for (int i : {0, 1, 2}) y->AppendDim(std::max<int64_t>(*context->GetAttrs()->GetInt(i), 0));"
    )
    assert compared(changes, infershape(body)) == []
