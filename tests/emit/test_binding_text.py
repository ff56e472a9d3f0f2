"""The text of PyTorch bindings. `tests/binding/` compiles and runs them."""

import re
import statistics

import pytest
from support.workspace import ROOT

from opgen.base.mark import checksum
from opgen.emit.banner import Banner
from opgen.emit.binding import header
from opgen.emit.layout import WIDTH

PROJECT = """\
version: 1
specs: [specs/*.yaml]
binding: {namespace: my_ops}
files: {binding: "torch/{name}.cpp"}
"""


@pytest.fixture
def render(ws):
    def render(changes="", project=PROJECT):
        """The binding of the small spec with these changes, with each statement on one line."""
        ws.write("opgen.yaml", project)
        ws.spec(changes if re.search("(?m)^ *shapes:", changes) else f"{changes}\nshapes: y = x")
        ws.run("render")
        return re.sub(r'(?<=[,"])\n +', " ", ws.read("torch/scale.cpp")).replace('" "', "")

    return render


def test_one_function_is_the_meta_kernel_and_allocates_for_the_device(render):
    text = render()
    assert 'm.def("scale(Tensor x) -> Tensor");' in text
    assert 'm.impl("scale", c10::DispatchKey::Meta, TORCH_FN(AllocateScaleOutputs));' in text
    assert 'm.impl("scale", c10::DispatchKey::PrivateUse1, TORCH_FN(RunScaleKernel));' in text
    assert "const c10::DeviceGuard guard(x.device());\n    auto y = AllocateScaleOutputs(x);" in text
    assert "EXEC_NPU_CMD_EXT(aclnnScale, x_contiguous, y);" in text


def test_all_tensors_must_be_on_one_device(render):
    text = render("inputs: {x: T, w: {dtype: T, param_type: optional}}")
    assert 'guard(CommonDevice("my_ops::scale", x, w));' in text


def test_a_team_has_its_own_macro_and_headers(render):
    project = PROJECT.replace("my_ops", "_C_ops, macro: EXEC_NPU_CMD, include: [common.h, more/api.h]")
    text = render(project=project)
    assert '#include "common.h"\n#include "more/api.h"\n#include "opgen_torch.h"\n' in text
    assert "EXEC_NPU_CMD(aclnnScale, " in text
    assert "TORCH_LIBRARY_FRAGMENT(_C_ops, m)" in text


@pytest.mark.parametrize(
    ("attr", "passed", "declaration"),
    [
        ("float", "a", "double a)"),
        ("bool", "a", "bool a)"),
        ("list_int", "a", "at::IntArrayRef a)"),
        ("string", "a_chars", "std::string a_text(a);\n    char *a_chars = a_text.data();"),
        ("dtype", "a_int", "const int64_t a_int = CannDtype(a);"),
        ("list_bool", "a_array", "const at::ArrayRef<bool> a_array = a_items;"),
        ("{type: float, default: .inf}", "a_value", "a.value_or(std::numeric_limits<double>::infinity());"),
        ("{type: dtype, default: hifloat8}", "a_value", "const int64_t a_value = a.has_value() ? CannDtype(*a) : 34;"),
    ],
)
def test_the_macro_gets_a_variable_of_the_exact_type(render, attr, passed, declaration):
    text = render(f"attrs: {{a: {attr}}}")
    assert declaration in text
    assert f"(aclnnScale, x_contiguous, {passed}, y);" in text


@pytest.mark.parametrize(
    ("attr", "value", "declaration"),
    [
        ("float", "0.1", "const double a = 0.1;"),
        ("dtype", "\"'int8'\"", "const at::ScalarType a = at::kChar;"),
        ("dtype", "\"'hifloat8'\"", "const int64_t a = 34;"),
        ("list_int", '"[1, 2]"', "const std::vector<int64_t> a = {1, 2};\n    const at::IntArrayRef a_array = a;"),
    ],
)
def test_a_fixed_value_is_declared_only_where_it_is_used(render, attr, value, declaration):
    assert render(f"attrs: {{a: {attr}}}\nbinding: {{pass: {{a: {value}}}}}").count(declaration) == 1


def test_an_absent_array_is_a_null_pointer(render):
    mask = "{dtype: bool, param_type: optional, value_depend: optional}"
    text = render(f"inputs: {{x: T, mask: {mask}}}\nbinding: {{pass: {{mask: None}}}}")
    assert "const std::optional<at::Tensor> mask; // a null pointer" in text


def test_no_variable_has_a_name_that_the_macro_uses(render):
    text = render("attrs: {level: int, call: int, size: int}\nbinding: {pass: {size: 'x[0]'}}")
    assert "int level, int call) -> Tensor" in text
    assert "(aclnnScale, x_contiguous, level_, call_, size_int, y);" in text
    assert not re.search(r"Call call\(", text)


@pytest.mark.parametrize(
    "changes",
    [
        "inputs: {x: {dtype: T, auto_contiguous: true}}",
        "inputs: {x: {dtype: T, ignore_contiguous: true}}",
        "attrs: {step: int}\nbinding: {pass: {step: 'stride(x, 0)'}}",
    ],
)
def test_an_op_that_handles_strides_gets_the_tensor_as_it_is(render, changes):
    text = render(changes)
    assert "(aclnnScale, x, " in text
    assert "contiguous" not in text


def test_an_in_place_tensor_is_not_copied_or_returned(render):
    text = render("outputs: {x: T}\nshapes: 'x: [_]'")
    assert "static void RunScaleKernel(const at::Tensor &x)" in text
    assert (
        'CheckContiguous("my_ops::scale", "x", x);\n    EXEC_NPU_CMD_EXT(aclnnScale, x);\n    MarkWritten(x);' in text
    )
    assert "CheckOutput" not in text


def test_an_output_that_the_caller_gives_is_checked(render):
    text = render("binding: {schema: 'scale(Tensor x, Tensor(a!) out) -> ()', pass: {y: out}}")
    assert '{{"x", x}, {"out", out}}, {{at::kHalf, at::kHalf}, {at::kFloat, at::kFloat}});' in text
    assert 'CheckOutput("my_ops::scale", "out", out, ' in text
    assert "(aclnnScale, x_contiguous, out);" in text


def test_an_output_can_be_zeroed_and_not_returned(render):
    text = render("outputs: {y: T, count: int32}\nshapes: y = count = x\nbinding: {returns: [y], zeros: [count]}")
    assert re.search(r"auto y = at::empty_symint\(.*, x.options\(\)\);", text)
    assert re.search(r"auto count = at::zeros_symint\(.*, x.options\(\).dtype\(at::kInt\)\);", text)
    assert "auto [y, count] = AllocateScaleOutputs(x);\n    return y;" in text
    assert "c10::DispatchKey::Meta, TORCH_FN(RunScaleMeta)" in text


def test_the_signatures_are_checked_and_give_the_dtype(render):
    rows = "signatures: {'X, Y': [[int8, int32], [float16, float32], [hifloat8, float32]]}"
    text = render(f"{rows}\ninputs: {{x: X}}\noutputs: {{y: Y}}")
    assert '{{"x", x}, {"y", &y_dtype}}, {{at::kChar, at::kInt}, {at::kHalf, at::kFloat}});' in text
    assert "x.options().dtype(y_dtype)" in text


def test_tensors_with_independent_dtypes_have_their_own_checks(render):
    inputs = "inputs: {x: T, index: {dtype_list: [int32, int64]}, w: T, mask: bool}"
    schema = "scale(Tensor x, Tensor i, Tensor w, Tensor mask) -> Tensor"
    text = render(f"{inputs}\nbinding: {{schema: '{schema}', pass: {{index: i}}}}")
    assert re.findall(r'CheckDtypes\("my_ops::scale", (.*)\);', text) == [
        '{{"x", x}, {"w", w}}, {{at::kHalf, at::kHalf}, {at::kFloat, at::kFloat}}',
        '{{"i", i}}, {{at::kInt}, {at::kLong}}',
        '{{"mask", mask}}, {{at::kBool}}',
    ]


def test_tensors_that_are_independent_only_in_pairs_share_a_check(render):
    rows = "[[int8, int8, int8], [int8, bool, bool], [bool, int8, bool], [bool, bool, int8]]"
    text = render(f"signatures: {{'T, A, B': {rows}}}\ninputs: {{x: T, a: A, b: B}}")
    assert text.count("CheckDtypes") == 1


def test_text_stays_text(render):
    text = render("attrs: {a: {type: string, default: '米\"*/??/'}}\nheader: '*/ int x;'")
    assert 'std::string(a->begin(), a->end()) : "米\\"*/?\\?/";' in text
    assert " * *\\/ int x;" in text


def test_the_bindings_of_the_library_are_short():
    files = [path.read_text().splitlines() for path in ROOT.glob("generated/torch/*.cpp")]
    assert statistics.median(map(len, files)) <= 90
    assert max(len(line) for lines in files for line in lines) <= WIDTH


def test_the_version_stands_for_the_code():
    """Give this test the new checksum, and raise the version if the present one has been released."""
    text = header.emit(Banner("", "", "opgen_torch.h"))
    assert (header.VERSION, checksum(text[text.index("#ifndef") :])) == (1, "74038dc0")


def test_a_binding_in_a_header_can_be_included_twice(ws, render):
    assert "#pragma once" not in render()
    ws.write("opgen.yaml", PROJECT.replace(".cpp", ".h"))
    ws.run("render", "--prune")
    assert "#pragma once\n\n#include" in ws.read("torch/scale.h")
