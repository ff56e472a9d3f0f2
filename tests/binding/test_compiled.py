"""The bindings of the library, and of the specs beside this file, compiled and called from PyTorch."""

import re
from dataclasses import replace

import pytest

pytest.importorskip("torch")

import torch
from support.extension import Extension, last_call, run_device_kernel
from support.torch_calls import Caller, described, on_cpu, on_meta, tensors_in
from support.torch_trace import Trace
from support.workspace import ROOT
from torch._dynamo.testing import CompileCounterWithBackend

from opgen.conventions import aclnn
from opgen.model.terms import AttrType
from opgen.shapes import tree

SPECS = [*sorted(ROOT.glob("specs/*.yaml")), *sorted(ROOT.glob("tests/binding/specs/*.yaml"))]
NOT_BOUND = {"dynamic_stitch", "non_zero", "pad", "upsample_nearest"}
WITH_DEFAULT_SCHEMA = [path.stem for path in SPECS if path.stem not in {*NOT_BOUND, "cache_write", "draft_rows"}]
ops = torch.ops.my_ops


def scaled_add_kernel(x1, x2, alpha, y):
    y.copy_(x1 + alpha * x2)


def accumulate_kernel(total, x, before):
    before.copy_(total)
    total.add_(x)


def cache_write_kernel(rows, slots, cache, scale, row_stride, mode, gain, scratch, hits, written):
    written.copy_(gain * rows)
    cache[slots] = written
    hits[slots] += 1


def filling_kernel(definition):
    """For an op whose values do not matter. opcheck still compares them between two runs."""
    declared = aclnn.functions(definition.op)[-1].arguments

    def kernel(*arguments):
        outputs = [value for each, value in zip(declared, arguments, strict=True) if each.where[0] == "outputs"]
        for tensor in tensors_in(outputs):
            tensor.fill_(1)

    return kernel


KERNELS = {"scaled_add": scaled_add_kernel, "accumulate": accumulate_kernel}


@pytest.fixture(scope="module")
def extension(build_cache, tmp_path_factory):
    loaded = Extension(build_cache, tmp_path_factory.mktemp("extension"), SPECS)
    loaded.run_on_cpu(ops.write_rows.default, cache_write_kernel)
    for name in WITH_DEFAULT_SCHEMA:
        loaded.run_on_cpu(getattr(ops, name).default, KERNELS.get(name) or filling_kernel(loaded.definitions[name]))
    return loaded


@pytest.fixture(scope="module")
def callers(extension):
    return {name: Caller(extension.definitions[name], getattr(ops, name).default) for name in WITH_DEFAULT_SCHEMA}


@pytest.fixture(params=WITH_DEFAULT_SCHEMA)
def caller(request, callers):
    return callers[request.param]


@pytest.fixture
def filled_memory():
    """PyTorch fills a new empty tensor with NaN or the largest integer, so that it is not zero by chance."""
    torch._C._set_deterministic_algorithms(True)
    yield
    torch._C._set_deterministic_algorithms(False)


def test_every_op_that_can_be_bound_is(extension):
    assert {path.stem for path in SPECS} - set(extension.definitions) == NOT_BOUND


def test_meta_gives_the_inferred_shapes_and_dtypes(caller):
    for call in [*caller.valid, *caller.changed, *caller.with_each_signature()]:
        if not caller.rejection(call):
            assert described(caller.op(**caller.arguments(call, on_meta))) == caller.expected(call), call


def test_outputs_are_contiguous_for_transposed_inputs(caller):
    def transposed(shape, dtype):
        return on_meta(shape[::-1], dtype).permute(list(reversed(range(len(shape)))))

    for call in caller.valid:
        assert all(each.is_contiguous() for each in tensors_in(caller.op(**caller.arguments(call, transposed)))), call


def test_a_rejected_call_raises_with_the_condition_the_shapes_and_the_message(caller):
    asserts = [each for each in tree.walk(caller.definition.shapes.body) if isinstance(each, tree.Assert)]
    messages = [each.message for each in asserts if each.message]
    for call in caller.changed:
        if rejection := caller.rejection(call):
            with pytest.raises(RuntimeError) as raised:
                caller.op(**caller.arguments(call, on_meta))
            wanted = [message for message in messages if f"failed: {message}" in str(rejection)]
            wanted += [rejection.source.on_one_line] if rejection.source else []
            for name in filter(caller.is_tensor, call.inputs):
                wanted += [str(list(tensor.shape)) for tensor in call.tensors_of(name)]
            assert [text for text in wanted if text not in str(raised.value)] == [], f"{raised.value}\n{rejection}"


def with_dtype(call, changed, dtype):
    return call.with_each_tensor(lambda name, tensor: replace(tensor, dtype=dtype) if name == changed else tensor)


def test_a_dtype_that_no_signature_has_raises(caller):
    valid = max(caller.valid, key=lambda call: len(call.inputs))
    for name in filter(caller.is_tensor, valid.inputs):
        for dtype in ("float16", "float32", "int32", "bool", "complex128", "float8_e5m2"):
            call = with_dtype(valid, name, dtype)
            if not caller.has_signature(call):
                with pytest.raises(RuntimeError, match="dtype"):
                    caller.op(**caller.arguments(call, on_meta))


def test_the_error_for_a_dtype_names_the_given_and_the_accepted_ones(extension):
    with pytest.raises(RuntimeError) as raised:
        ops.scaled_add(torch.ones(2, dtype=torch.int32), torch.ones(2))
    assert {"scaled_add", "x1", "int32", "float16", "float32", "bfloat16"} <= set(re.findall(r"\w+", str(raised.value)))


def test_each_tensor_of_a_list_has_its_dtype_checked(extension):
    with pytest.raises(RuntimeError, match="dtype"):
        ops.concat([torch.ones(2), torch.ones(2, dtype=torch.float16)])


def identities(value):
    """The value with each tensor replaced by what tells it from all others."""
    return torch.utils._pytree.tree_map_only(torch.Tensor, lambda tensor: tensor._cdata, value)


def test_the_device_kernel_passes_each_value_in_its_place(caller):
    function = aclnn.functions(caller.definition.op)[-1]
    for call in caller.valid:
        arguments = caller.arguments(call, on_cpu)
        result = caller.op(**arguments)
        assert described(result) == caller.expected(call)

        results = [result] if len(caller.returned) == 1 else result or []
        values = {("inputs", name): value for name, value in arguments.items()}
        values |= {port.where: each for port, each in zip(caller.returned, results, strict=True)}
        for attr in caller.definition.op.attrs:
            is_dtype = attr.type is AttrType.DTYPE
            values["attrs", attr.name] = attr.registered(call.attrs[attr.name]) if is_dtype else arguments[attr.name]
        expected = [values[argument.where] for argument in function.arguments]
        assert identities(last_call()) == (function.api, identities(expected)), call


def test_the_defaults_are_those_of_the_def(caller):
    optional = {attr.name: attr for attr in caller.definition.op.attrs if attr.optional}
    defaults = {name: caller.definition.default_of(name) for name in optional}
    calls = [replace(call, attrs={**call.attrs, **defaults}) for call in caller.valid]
    call = next(call for call in calls if caller.can_be_made(call) and not caller.rejection(call))
    arguments = caller.arguments(call, on_cpu)

    def passed_attributes(arguments):
        caller.op(**arguments)
        declared = aclnn.functions(caller.definition.op)[-1].arguments
        return [value for each, value in zip(declared, last_call()[1], strict=True) if each.where[0] == "attrs"]

    required = {name: value for name, value in arguments.items() if name not in optional}
    assert passed_attributes(required) == passed_attributes(arguments)


def with_most_sizes(caller):
    """The valid calls, those with the most sizes above 1 first. PyTorch treats 0 and 1 as constants."""

    def sizes(call):
        return sum(size > 1 for tensor in call.tensors for size in tensor.shape)

    return sorted(caller.valid, key=sizes, reverse=True)


def test_opcheck_passes(caller):
    # opcheck compares tensors with operations that PyTorch lacks for some dtypes.
    calls = [call for call in with_most_sizes(caller) if not any("float8" in each.dtype for each in call.tensors)]
    torch.library.opcheck(caller.op, (), caller.arguments(calls[0], on_cpu))


@pytest.mark.parametrize("backed", [True, False], ids=["backed", "unbacked"])
def test_one_trace_serves_exactly_the_sizes_that_the_rule_accepts(caller, backed):
    for traced in with_most_sizes(caller)[:3]:
        trace = Trace(caller, traced, backed)
        for sizes in trace.other_sizes():
            call = trace.call(sizes)
            if caller.rejection(call):
                assert trace.failed_conditions(sizes), call
            else:
                assert trace.failed_conditions(sizes) == [], call
                assert trace.results(sizes) == caller.expected(call), call


def test_scaled_add_runs_eagerly(extension):
    x1, x2 = torch.tensor([[1.0, 2.0], [3.0, 4.0]]), torch.tensor([10.0, 20.0])
    assert torch.ops.my_ops.scaled_add(x1, x2, alpha=2.0).tolist() == [[21, 42], [23, 44]]
    assert torch.ops.my_ops.scaled_add(x1, x2).tolist() == [[11, 22], [13, 24]]


def test_a_dtype_is_passed_as_the_number_that_cann_has_for_it(extension):
    ops.cast(torch.ones(2, dtype=torch.float16), dst_type=torch.float32)
    assert last_call()[1][1] == 0


def test_an_input_is_made_contiguous_for_a_kernel_that_ignores_strides(extension):
    x = torch.arange(6.0).reshape(2, 3).T
    ops.scaled_add(x, x)
    passed = last_call()[1][0]
    assert passed.is_contiguous()
    assert passed.tolist() == x.tolist()


def test_an_input_that_is_written_is_rejected_and_not_copied_if_it_has_gaps(extension):
    with pytest.raises(RuntimeError, match="total must be contiguous"):
        ops.accumulate(torch.zeros(2, 6)[:, :3], torch.ones(2, 3))


def test_tensors_on_two_devices_are_rejected(extension):
    with pytest.raises(RuntimeError, match="all tensors must be on one device"):
        run_device_kernel(ops.concat.default, [torch.ones(2), torch.ones(2, device="meta")])


def test_autograd_notices_a_write_to_a_tensor_that_it_saved(extension):
    total, weight = torch.ones(2, 3), torch.ones(2, 3, requires_grad=True)
    loss = (total * weight).sum()
    run_device_kernel(ops.accumulate.default, total, torch.ones(2, 3))
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_a_write_works_in_inference_mode(extension):
    with torch.inference_mode():
        total = torch.ones(1, 2)
        ops.accumulate(total, torch.ones(1, 2))
    assert total.tolist() == [[2, 2]]


def test_the_highest_version_of_the_function_is_called(extension):
    ops.tile_rows(torch.ones(2, 3), 0.5, copies=2)
    function, arguments = last_call()
    assert (function, arguments[1:-1]) == ("aclnnTileRowsV1", [0.5, 2, [False, True], 'say "hi"'])


@pytest.mark.parametrize(("options", "mode"), [({}, 0), ({"layout": "BNSD"}, 1)])
def test_a_teams_schema_passes_returns_and_zeroes_what_the_spec_says(extension, filled_memory, options, mode):
    cache, x, slots = torch.zeros(4, 10)[:, :3], torch.ones(2, 3), torch.tensor([3, 1], dtype=torch.int32)
    written, hits = ops.write_rows(cache, x, slots, gain=2.0, **options)

    function, arguments = last_call()
    scratch = arguments.pop(7)
    assert function == "aclnnCacheWrite"
    assert identities(arguments) == identities([x, slots, cache, None, 10, mode, 2.0, hits, written])
    assert described(scratch) == [([3], torch.float32)]
    assert hits.tolist() == [0, 1, 0, 1]
    assert cache[:, 0].tolist() == [0, 2, 0, 2]


def test_the_error_for_a_dtype_uses_the_names_of_a_teams_schema(extension):
    with pytest.raises(RuntimeError, match="x: int64"):
        ops.write_rows(torch.zeros(4, 3), torch.ones(2, 3).long(), torch.tensor([3, 1]).int())


def test_opcheck_passes_for_a_teams_schema(extension):
    torch.library.opcheck(ops.write_rows.default, (torch.zeros(4, 3), torch.ones(2, 3), torch.tensor([3, 1]).int()))


def compiled(model):
    counter = CompileCounterWithBackend("aot_eager")
    return torch.compile(model, backend=counter, dynamic=True, fullgraph=True), counter


def test_a_compiled_model_with_in_place_ops_matches_eager_mode_for_all_sizes(extension):
    def model(total, cache, x, bias, slots):
        y = ops.scaled_add(x, bias, alpha=2.0)
        ops.accumulate(total, y)  # only the write is used
        written, hits = ops.write_rows(cache, ops.accumulate(total, x), slots)
        return written + total, hits

    def inputs(rows, width):
        x = torch.arange(rows * width).reshape(rows, width).float()
        return torch.ones(rows, width), torch.zeros(rows + 20, width), x, torch.ones(width), torch.arange(rows).int()

    fast_model, counter = compiled(model)
    for sizes in [(3, 4), (5, 8), (7, 7), (16, 2)]:
        for_eager, for_compiled = inputs(*sizes), inputs(*sizes)
        torch.testing.assert_close(fast_model(*for_compiled), model(*for_eager))
        torch.testing.assert_close(for_compiled, for_eager)
    assert counter.frame_count == 1


def test_a_size_that_is_passed_as_a_number_causes_no_recompilation(extension):
    def model(x, other):
        return ops.broadcast_to(ops.tile_rows(x, 0.0, copies=other.shape[0]), [other.shape[1], -1, -1])

    fast_model, counter = compiled(model)
    for copies, batch in [(4, 5), (6, 7), (9, 2)]:
        assert fast_model(torch.ones(2, 3), torch.ones(copies, batch)).shape == (batch, 2 * copies, 3)
    assert counter.frame_count == 1


def test_a_compiled_model_takes_sizes_that_depend_on_the_data(extension):
    def model(x, keep, batch):
        rows = x[keep]
        y = ops.concat([ops.scaled_add(rows, rows, alpha=2.0), x])
        return ops.broadcast_to(y, [batch.item(), -1, -1])

    fast_model, counter = compiled(model)
    for keep, batch in [([True, False, True], 4), ([False, False, False], 1), ([False, True, False], 0)]:
        result = fast_model(torch.ones(3, 5), torch.tensor(keep), torch.tensor(batch))
        assert result.shape == (batch, sum(keep) + 3, 5)
    assert counter.frame_count == 1


def test_a_check_of_a_size_that_depends_on_the_data_is_made_at_run_time(extension):
    fast_model, _ = compiled(lambda x, lengths: ops.pack_rows(x, lengths.tolist())[0])
    x = torch.ones(6, 5, dtype=torch.int32)
    assert fast_model(x, torch.tensor([1, 3])).shape == (4, 5)
    with pytest.raises(RuntimeError, match="Runtime assertion failed"):
        fast_model(x, torch.tensor([4, 3]))


def test_an_output_can_be_sized_by_an_argument_that_the_def_lacks(extension):
    fast_model, counter = compiled(lambda x: ops.draft_rows(x, 2 * x.shape[0]))
    for rows, width in [(3, 4), (5, 8)]:
        assert fast_model(torch.empty(rows, width, device="meta")).shape == (2 * rows, width)
    assert counter.frame_count == 1
    with pytest.raises(RuntimeError, match="the output y has a negative dimension"):
        ops.draft_rows(torch.empty(2, 3, device="meta"), -1)
