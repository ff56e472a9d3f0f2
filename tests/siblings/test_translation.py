"""The translation of a hand-written InferShape into a shape rule."""

import pytest

from opgen.shapes.interface import Arity, Attribute, DeclaredTensor, Interface, Type
from opgen.siblings.translation import UntranslatableError, translate

START = """\
namespace ops {
constexpr size_t SECOND = 1;
static ge::graphStatus Infer(gert::InferShapeContext* context) {
    const gert::Shape* a = context->GetInputShape(0);
    OP_CHECK_NULL_WITH_CONTEXT(context, a);
    auto b = context->GetInputShape(SECOND);
    gert::Shape* out = context->GetOutputShape(0);
    OP_LOGD(context, "begin");
"""
BODY_LINE = START.count("\n") + 1
INTERFACE = Interface(
    inputs=(
        DeclaredTensor("x", 0, Arity.REQUIRED),
        DeclaredTensor("w", 1, Arity.REQUIRED, is_integer=True),
        DeclaredTensor("bias", 2, Arity.OPTIONAL),
        DeclaredTensor("mask", 3, Arity.OPTIONAL),
    ),
    outputs=(DeclaredTensor("y", 0, Arity.REQUIRED),),
    attributes=(Attribute("mode", 2, Type.STRING), Attribute("count", 1, Type.INT), Attribute("keep", 0, Type.BOOL)),
)


def source(body, chain="", other=""):
    end = f"return ge::GRAPH_SUCCESS;\n}}\n{other}\nIMPL_OP_INFERSHAPE(Op).InferShape(Infer){chain};\n}}\n"
    return f"{START}{body}\n{end}"


def fail_if(condition, log='"bad"'):
    return f"OP_CHECK_IF({condition}, OP_LOGE(context, {log}), return ge::GRAPH_FAILED);"


@pytest.mark.parametrize(
    ("body", "rule"),
    [
        ("*out = *a;", "y = x"),
        ("return Ops::Base::InferShape4Elewise(context);", "y = x"),
        ("return InferShape4Broadcast(context);", "y = broadcast(x, w)"),
        ("return InferShape4Reduce(context);", "y = reduce(x, values(w), keep)"),
        (fail_if("!BroadcastShape(b, a, out)"), "y = broadcast(w, x)"),
        ("if (IsUnknownRank(*a)) { SetUnknownRank(*out); return GRAPH_SUCCESS; } *out = *b;", "y = w"),
        ("*out = *a; if (a->GetDim(0) != -1) out->SetDim(0, a->GetDim(0) / 2);", "y = replace(x, 0, x[0] // 2)"),
        ("*out = gert::Shape({*context->GetAttrs()->GetInt(1), a->GetDim(a->GetDimNum() - 1)});", "y = [count, x[-1]]"),
        ("GetConstIntToShape(context, 1, *out);", "y = values(w)"),
        (
            "int64_t d = *context->GetAttrs()->GetInt(1); if (d < 0) d += a->GetDimNum();*out = *a; out->SetDim(d, 1);",
            "y = replace(x, count, 1)",
        ),
        (
            """size_t n = a->GetDimNum(); out->SetDimNum(n);
            for (size_t d = 0; d < n - 1; ++d) { out->SetDim(d, a->GetDim(d)); }
            out->SetDim(n - 1, 4);""",
            "y = [*x[:-1], 4]",
        ),
        (
            'if (strcmp(context->GetAttrs()->GetStr(2), "none") == 0) { *out = *a; } else { out->SetDimNum(0); }',
            'y = x if mode == "none" else []',
        ),
        (
            fail_if("a->GetDimNum() != 3")
            + "int64_t N = a->GetDim(0), unused = a->GetDim(1), rowSize = a->GetDim(2);"
            + "out->SetDimNum(2); out->SetDim(1, N); out->SetDim(0, rowSize);",
            "x: [N, _, row_size]\ny = [row_size, N]",
        ),
        (
            fail_if("a->GetDimNum() != b->GetDimNum()")
            + f"for (size_t d = 0; d < a->GetDimNum(); d++) {{ {fail_if('a->GetDim(d) != b->GetDim(d)')} }} *out = *a;",
            'assert x == w, "bad"\ny = x',
        ),
        (
            f"for (size_t d = 1; d < a->GetDimNum(); d++) {{ {fail_if('a->GetDim(d) > 9')} }} *out = *a;",
            'assert all(x[i] <= 9 for i in range(1, rank(x))), "bad"\ny = x',
        ),
        (
            "auto c = context->GetOptionalInputShape(2); if (c != nullptr && *c != *b) return GRAPH_FAILED; *out = *a;",
            "assert bias is None or bias == w\ny = x",
        ),
        (
            "switch (a->GetDimNum()) { case 1: case 2: *out = *a; break; default: return GRAPH_FAILED; }",
            "assert rank(x) in [1, 2]\ny = x",
        ),
    ],
)
def test_rule(body, rule):
    assert translate(source(body), "Op", INTERFACE).rule == rule


@pytest.mark.parametrize(
    ("log", "message"),
    [
        ('"x must be a matrix, but got %zu.", a->GetDimNum()', ', "x must be a matrix"'),
        ('"the rank must exceed %zu", SECOND', ', "the rank must exceed 1"'),
        ('"x shape %s is too " "small", Text(a)', ', "x shape is too small"'),
        ('"%ld < %ld", a->GetDim(0), a->GetDim(1)', ""),
        ('"维度 (\\"x\\") 错误"', ', "维度 (\\"x\\") 错误"'),
    ],
)
def test_message(log, message):
    rule = translate(source(fail_if("a->GetDimNum() < 2", log) + "*out = *a;"), "Op", INTERFACE).rule
    assert rule == f"assert rank(x) >= 2{message}\ny = x"


def test_helper_in_the_file():
    helper = (
        "static bool Grow(const gert::Shape& from, gert::Shape& to) {"
        " if (from.IsScalar()) { return false; } to = from; to.AppendDim(2); return true; }"
    )
    rule = translate(source(fail_if("!Grow(*a, *out)"), other=helper), "Op", INTERFACE).rule
    assert rule == 'assert rank(x) != 0, "bad"\ny = [*x, 2]'


def test_a_function_in_the_file_hides_that_of_opbase():
    own = "static int InferShape4Elewise(Context* c) { *c->GetOutputShape(0) = *c->GetInputShape(1); return 0; }"
    assert translate(source("return InferShape4Elewise(context);", other=own), "Op", INTERFACE).rule == "y = w"


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("Mystery(out);", "a call of 'Mystery'"),
        ("while (true) {}", "this while statement"),
        ("*out = *context->GetInputShape(3);", "how many tensors 'bias' has"),
        ("*out = *context->GetInputShape(2);", "how many tensors 'bias' has"),
        ("auto n = *context->GetAttrs()->GetInt(1) / 2;", "may be negative"),
        ("auto n = context->GetAttrs()->GetInt(0);", "'keep', which is a bool, read as an int"),
        ("auto n = context->GetAttrs()->GetInt(3);", "attribute 3"),
        ("float n = a->GetDim(0);", "converted to 'float'"),
        ("out->AppendDim(1);", "not set yet"),
        ("int64_t n = 0; for (size_t d = 0; d < a->GetDimNum(); ++d) n += 1;", "a loop that does more"),
        ("for (int d = 0; d < 1000000000; ++d) {}", "more than 2000 statements"),
        (
            "*out = *a; for (size_t d = 0; d < a->GetDimNum(); ++d) if (a->GetDim(d) == 0) { *out = *b; return 0; }",
            "loop",
        ),
    ],
)
def test_refusal_names_the_line_and_the_construct(body, reason):
    with pytest.raises(UntranslatableError, match=reason) as caught:
        translate(source(body), "Op", INTERFACE)
    assert caught.value.line == BODY_LINE


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("", "does not set the output 'y'"),
        ("out->SetDimNum(2); out->SetDim(0, 1);", "may not be set"),
        ("*out = gert::Shape({-1});", "unknown even if"),
        ("gert::Shape both; " + fail_if("!BroadcastShape(a, b, &both)") + "*out = *a;", "only a check"),
        ("return Infer(context);", "nested so deeply"),
        ("*out = *a;" + "out->AppendDim(a->GetDim(0) + b->GetDim(0));" * 20, "too long to read"),
        ("return GRAPH_FAILED;", "rejects every call"),
    ],
)
def test_nothing_is_guessed(body, reason):
    with pytest.raises(UntranslatableError, match=reason):
        translate(source(body), "Op", INTERFACE)


def test_losses():
    chain = ".InferDataType(Types).InferShapeRange(Range).InputsDataDependency({0, 1})"
    other = "int Shared() { return 1; }\nnamespace { int Own() { return 1; } }\nMY_HOOK(Op);"
    found = translate(source("GetConstIntToShape(context, 1, *out);", chain, other), "Op", INTERFACE)
    assert found.infers_dtypes
    assert [(loss.what, loss.symbol) for loss in found.losses] == [
        ("the function 'Shared', which other files may use", "Shared"),
        ("code that is not a function, a constant or a registration", ""),
        ("InferShapeRange of Op", ""),
        ("InputsDataDependency(0) of Op", ""),
    ]


def test_file_from_windows():
    text = "\ufeff// 形状\r\n" + source("*out\xa0= *a;").replace("\n", "\r\n")
    assert translate(text, "Op", INTERFACE) == ("y = x", (), False)
