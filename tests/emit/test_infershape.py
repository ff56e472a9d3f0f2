"""The generated InferShape and InferDataType, compiled with sanitizers and run on a stand-in for CANN."""

import gzip
import os
import random
from dataclasses import replace

import pytest
import yaml
from support import inference
from support.inference import Request
from support.meaning import json_lines
from support.random_rules import INTERFACE, SPEC, hidden, random_call, random_rule

from opgen.base import limits
from opgen.model.vocabulary import DTYPES
from opgen.shapes.call import Call, TensorCase
from opgen.shapes.checker import check_rule
from opgen.shapes.evaluator import ShapeError, evaluate

# For a longer search, set OPGEN_RANDOM_RULES to a larger number.
RANDOM_RULES = int(os.environ.get("OPGEN_RANDOM_RULES", "16"))

RULES = {
    "Copy": "y = x\nys = parts",
    "Matmul": """\
x: [*batch, M, K]
w: [K, N]
bias: [N]
assert K % 16 == 0, "K must be 100% \\"aligned\\" %s %n ??/"
y = [*batch, M, N]
ys = []
""",
    "Wide": """\
y = reduce(broadcast(x, w, replace(x, n, 1)), axes, flag)
ys = [[u * v for u, v in zip(x, w)][::-1], [abs(v) for v in values(index)]]
""",
    "Patterns": """\
x: [*batch, K, 2 * K, len(batch), _]
[first, *rest] = [*w, 1]
parts: [*batch, *_, first]
bias: [*rest]
y = [*batch, K, *rest]
ys = []
""",
    "Values": "y = values(index)\nys = [values(t) for t in parts]",
    "Formats": """\
assert format(x) == "ND" and mode == "" and rate < 1
y = [n, len(axes), len(table), len(masks), *x]
ys = parts
""",
    "Arithmetic": """\
m = axes[0]
if mode == "+":
    r = n + m
elif mode == "-":
    r = n - m
elif mode == "*":
    r = n * m
elif mode == "//":
    r = n // m
elif mode == "%":
    r = n % m
elif mode == "ceil":
    r = ceil_div(n, m)
elif mode == "abs":
    r = abs(n)
elif mode == "slice":
    r = sum([1, 2, 4, 8][n::m] + [16, 32, 64][:n:m])
else:
    r = len(range(n, m, axes[1]))
y = [r if r >= 0 else -1 - r, 1 if r < 0 else 0]
ys = []
""",
    "Limits": """\
if mode == "repeat":
    size = len([1] * n)
elif mode == "range":
    size = len(range(n))
elif mode == "join":
    size = len(range(n - 1) + [1])
elif mode == "unpack":
    size = len([1, *range(n - 1)])
elif mode == "comprehension":
    size = len([[v] for v in range(n)])
elif mode == "values":
    size = len(values(index))
elif mode == "shapes":
    size = len([[1]] * n)
elif mode == "zip":
    size = len(zip(range(n), range(n)))
elif mode == "ranks":
    size = len([range(n - 1), [1]])
else:
    size = n
y = [1] * size if mode == "rank" else [size]
ys = []
""",
}
SPECS = {name: {"op": name, **SPEC, "shapes": rule} for name, rule in RULES.items()}

DTYPE_SPECS = yaml.safe_load("""
Sources:
  signatures:
    T: [float16, float32]
    A, B, L: [[int8, int8, int32], [int8, float16, float16], [bool, int8, int64]]
  inputs: {gap: {dtype: bool, param_type: optional}, list: {dtype: bool, param_type: dynamic}, x: T, a: A, b: B}
  outputs: {copies: {dtype: T, param_type: dynamic}, fixed: uint8, found: L}
  shapes: "copies = list\\nfixed = found = x"
FromList:
  signatures: {T: [float16, float32]}
  inputs: {n: int32, x: {dtype: T, param_type: dynamic}}
  outputs: {y: T}
  shapes: y = n
FromOptional:
  signatures:
    X, B, Y: [[int8, float16, float16], [int8, float32, float32], [int32, float16, int64]]
  inputs: {b: {dtype: B, param_type: optional}, x: X}
  outputs: {y: Y}
  shapes: y = x
FromAttribute:
  signatures: {T: [float16, float32], Y: [int8, int32]}
  inputs: {x: T}
  outputs: {y: Y}
  attrs: {other: int, to: {type: dtype, binds: Y}}
  shapes: y = x
FromAttributeOrInput:
  signatures: {T: [float16, float32]}
  inputs: {x: T}
  outputs: {y: T}
  attrs: {other: int, to: {type: dtype, binds: T}}
  shapes: y = x
FromAttributeAndInput:
  signatures: {"X, Y": [[float16, [float16, float32]], [float32, float32]]}
  inputs: {x: X}
  outputs: {y: Y}
  attrs: {other: int, to: {type: dtype, binds: Y}}
  shapes: y = x
Free:
  signatures: {T: [float16, float32], Y: [int8, int32]}
  inputs: {x: T}
  outputs: {y: Y}
  shapes: y = x
""")
SPECS |= {name: {"op": name, "aicore": SPEC["aicore"], **spec} for name, spec in DTYPE_SPECS.items()}

LAYOUT_SPECS = yaml.safe_load("""
InPlace:
  inputs: {x: float32, state: int32, cache: float16}
  outputs: {cache: float16, state: int32, y: float32}
  shapes: "y = state\\nstate = [*state, *x]"
Reordered:
  inputs: {x: float32}
  outputs: {y: float32}
  attrs: {rows: int, columns: int}
  prototype: {attrs: {columns: {}, rows: {}}}
  shapes: y = [rows, columns]
""")
SPECS |= {name: {"op": name, "aicore": SPEC["aicore"], **spec} for name, spec in LAYOUT_SPECS.items()}

ATTRIBUTES = {
    "n": 0,
    "flag": False,
    "axes": [],
    "mode": "",
    "rate": 0.5,
    "masks": [],
    "table": [],
    "factors": [],
    "kind": 0,
}


@pytest.fixture(scope="module")
def build(build_cache, tmp_path_factory):
    return lambda specs: inference.build(build_cache, tmp_path_factory.mktemp("inference"), list(specs))


@pytest.fixture(scope="module")
def program(build):
    return build(SPECS.values())


def request(op, ys=0, **given):
    """A call of one of `RULES`. An input may be given as its shape."""
    inputs = {"x": TensorCase([2, 16]), "parts": [], "w": TensorCase([16, 3]), "index": TensorCase([0], [])}
    attributes = dict(ATTRIBUTES)
    for name, value in given.items():
        if name in attributes:
            attributes[name] = value
        else:
            inputs[name] = value if name == "parts" or isinstance(value, TensorCase) else TensorCase(value)
    return Request(SPECS[op], Call(inputs, attributes, {"ys": ys}))


def agreed_answers(program, requests):
    """The answers of the C++, which must be those of the evaluator."""
    rules = {text: check_rule(text, INTERFACE) for text in {each.spec["shapes"] for each in requests}}
    answers = program.run(requests)
    for each, answer in zip(requests, answers, strict=True):
        try:
            expected = evaluate(rules[each.spec["shapes"]], each.call)
        except ShapeError:
            expected = None
        assert answer.outputs == expected, f"{each.spec['shapes']}\n{each.call!r}\n{answer.log}"
        assert bool(answer.log) == (expected is None), f"{each.spec['shapes']}\n{each.call!r}"
    return answers


def test_random_rules_agree_with_the_evaluator(build):
    requests, specs = [], []
    for seed in range(RANDOM_RULES):
        rng = random.Random(seed)
        specs.append({"op": f"Random{seed}", **SPEC, "shapes": random_rule(rng)})
        for _ in range(40):
            call = random_call(rng)
            requests += [Request(specs[-1], each) for each in (call, hidden(rng, call), hidden(rng, call))]

    shapes = [answer.outputs and answer.outputs["y"] for answer in agreed_answers(build(specs), requests)]
    assert len(shapes) / 5 < shapes.count(None) < len(shapes) * 4 / 5
    assert [-2] in shapes
    assert any(-1 in shape for shape in shapes if shape)


def test_arithmetic_agrees_at_the_ends_of_64_bits(program):
    numbers = [0, 1, -1, 2, -2, 7, -7, 2**32, 2**62, 2**63 - 1, 1 - 2**63, -(2**63)]
    pairs = [(n, m) for n in numbers for m in numbers]
    modes = ["+", "-", "*", "//", "%", "ceil", "abs", "slice"]
    requests = [request("Arithmetic", mode=mode, n=n, axes=[m]) for mode in modes for n, m in pairs]
    steps = [0, 2**62, 2**63 - 1, -(2**63)]  # large, so that the ranges are short
    requests += [request("Arithmetic", n=n, axes=[m, step]) for step in steps for n, m in pairs]
    agreed_answers(program, requests)


@pytest.mark.parametrize(
    ("mode", "limit"),
    [
        *((mode, limits.RULE_LIST_ITEMS) for mode in ("repeat", "range", "join", "unpack")),
        ("ranks", limits.RULE_LIST_ITEMS),
        ("comprehension", limits.RULE_LIST_SHAPES),
        ("shapes", limits.RULE_LIST_SHAPES),
        ("zip", limits.RULE_LIST_SHAPES),
        ("rank", limits.RANK),
    ],
)
def test_both_reject_a_list_past_its_limit(program, mode, limit):
    requests = [request("Limits", mode=mode, n=size) for size in (limit, limit + 1, 2**62)]
    assert [answer.outputs is None for answer in agreed_answers(program, requests)] == [False, True, True]


def test_too_many_values_are_rejected_only_if_they_are_constant(program):
    limit = limits.RULE_LIST_ITEMS
    tensors = [TensorCase([limit]), TensorCase([limit + 1]), TensorCase([limit + 1], [0] * (limit + 1))]
    requests = [replace(request("Limits", mode="values", index=tensor), dtypes={"index": "int8"}) for tensor in tensors]
    answers = agreed_answers(program, requests)
    assert [answer.outputs and answer.outputs["y"] for answer in answers] == [[limit], [-1], None]


def test_lists_of_25_entries_need_no_allocation(program):
    shape = [1] * 24 + [16]
    requests = [
        request("Copy", x=shape, parts=[TensorCase(shape)] * 25, ys=25),
        request("Matmul", x=shape, bias=[3]),
        request("Wide", x=shape, w=shape, axes=list(range(25)), flag=True, index=TensorCase([25], shape), ys=2),
        request("Values", index=[25], parts=[TensorCase([25], shape)] * 25, ys=25),
    ]
    answers = agreed_answers(program, requests)
    assert [(answer.log, answer.allocations) for answer in answers] == [("", 0)] * 4
    assert program.answer(request("Limits", mode="range", n=1000)).allocations > 0


@pytest.mark.parametrize(
    ("given", "parts"),
    [
        ({"x": [5, 7], "w": [7, 3]}, ["K % 16 == 0", 'K must be 100% "aligned" %s %n ??/', "[5, 7]", "[7, 3]"]),
        ({"w": [32, -1]}, ["w: [K, N]", "[2, 16]", "[32, -1]"]),
        ({"bias": [4]}, ["bias: [N]", "[4]"]),
    ],
)
def test_a_rejection_logs_the_condition_and_the_shapes(program, given, parts):
    [answer] = agreed_answers(program, [request("Matmul", **given)])
    assert [part for part in parts if part not in answer.log] == [], answer.log


def test_a_pattern_can_use_the_names_that_it_sets(program):
    shapes = [[5, 3, 6, 1, 9], [5, 3, 7, 1, 9], [5, 3, 6, 2, 9], [5, -1, 7, 1, 9], [-2]]
    given = {"w": [4, 8], "bias": [8, 1], "parts": [TensorCase([5, 2, 2, 4])]}
    answers = agreed_answers(program, [request("Patterns", x=shape, **given) for shape in shapes])
    assert [answer.outputs and answer.outputs["y"] for answer in answers[:4]] == [
        [5, 3, 8, 1],
        None,
        None,
        [5, -1, 8, 1],
    ]


def test_an_output_with_the_name_of_an_input(program):
    call = Call({"x": TensorCase([2]), "state": TensorCase([3, 4]), "cache": TensorCase([5])}, {}, {})
    dtypes = {"x": "float32", "state": "int32", "cache": "float16"}
    shapes, types = program.run([Request(SPECS["InPlace"], call, function, dtypes) for function in ("shape", "dtype")])
    assert shapes.outputs == {"cache": [5], "state": [3, 4, 2], "y": [3, 4]}
    assert types.outputs == {"cache": "float16", "state": "int32", "y": "float32"}


def test_attributes_are_read_in_the_order_of_the_prototype(program):
    as_cann_passes_them = SPECS["Reordered"] | {"attrs": {"columns": "int", "rows": "int"}}
    call = Call({"x": TensorCase([1])}, {"rows": 2, "columns": 7}, {})
    assert program.answer(Request(as_cann_passes_them, call)).outputs == {"y": [2, 7]}


def test_a_long_log_is_cut_safely(program):
    parts = [TensorCase([2**62] * 25)] * 300
    [answer] = agreed_answers(program, [request("Matmul", x=[1], parts=parts)])
    assert "x: [*batch, M, K]" in answer.log


def test_the_caller_fixes_the_number_of_output_tensors(program):
    requests = [request("Copy", parts=[TensorCase([4]), TensorCase([-2])], ys=count) for count in (1, 2, 3)]
    outputs = [answer.outputs for answer in agreed_answers(program, requests)]
    assert outputs == [None, {"ys": [[4], [-2]], "y": [2, 16]}, None]


@pytest.mark.parametrize("missing", ["attrs", "attr_values", "inputs", "descs", "outputs", "instances"])
def test_a_null_part_of_the_context_fails_the_call(program, missing):
    complete = request("Formats", parts=[TensorCase([1])], ys=1)
    others = [request(op, parts=[TensorCase([1], [1])], bias=[3], axes=[1, 1], ys=1) for op in RULES]
    others += [dtype_request(op, dict.fromkeys(SPECS[op]["inputs"], "int8")) for op in DTYPE_SPECS]
    answers = program.run([complete, *(replace(each, missing=missing) for each in [complete, *others])])
    assert answers[0].outputs is not None
    assert answers[1].outputs is None


def test_values_are_registered_as_data_dependencies(program):
    answers = program.run([request(op) for op in ("Copy", "Wide", "Values")])
    assert [answer.data_dependencies for answer in answers] == [[], ["index"], ["parts", "index"]]


@pytest.mark.parametrize("bits", [8, 16, 32, 64])
def test_values_are_read_in_their_own_dtype(program, bits):
    largest = 2 ** (bits - 1) - 1
    signed = request("Values", index=TensorCase([2], [largest, 3]))
    negative = request("Values", index=TensorCase([2], [-1, 3]))
    unsigned = request("Values", index=TensorCase([2], [largest + 1, 3]))
    answers = program.run(
        [
            replace(signed, dtypes={"index": f"int{bits}"}),
            replace(negative, dtypes={"index": f"int{bits}"}),
            replace(unsigned, dtypes={"index": f"uint{bits}"}),
        ]
    )
    shapes = [answer.outputs and answer.outputs["y"] for answer in answers]
    assert shapes == [[largest, 3], None, [largest + 1, 3] if bits < 64 else None]


def dtype_request(op, dtypes, to="undefined"):
    inputs = {name: [TensorCase([1])] * (3 if name == "list" else 1) for name in dtypes}
    call = Call(inputs, {"other": 1, "to": DTYPES[to]}, {"copies": 2})
    return Request(SPECS[op], call, "dtype", dtypes)


@pytest.mark.parametrize("earlier", [{}, {"gap": "bool"}, {"list": "bool"}])
def test_dtypes_are_copied_fixed_or_looked_up(program, earlier):
    known = dtype_request("Sources", earlier | {"x": "int16", "a": "bool", "b": "int8"})
    other = dtype_request("Sources", earlier | {"x": "float32", "a": "int8", "b": "float16"})
    no_signature = dtype_request("Sources", earlier | {"x": "float32", "a": "bool", "b": "float16"})
    answers = program.run([known, other, no_signature])
    assert [answer.outputs for answer in answers] == [
        {"copies": ["int16", "int16"], "fixed": "uint8", "found": "int64"},
        {"copies": ["float32", "float32"], "fixed": "uint8", "found": "float16"},
        None,
    ]
    assert answers[2].log


@pytest.mark.parametrize(
    ("op", "dtypes", "to", "expected"),
    [
        ("FromList", {"n": "int32", "x": "float16"}, "undefined", "float16"),
        ("FromList", {"n": "int32"}, "undefined", None),
        ("FromOptional", {"b": "float32", "x": "int8"}, "undefined", "float32"),
        ("FromOptional", {"x": "int32"}, "undefined", "int64"),
        ("FromOptional", {"x": "int8"}, "undefined", None),
        ("FromAttribute", {"x": "float16"}, "int8", "int8"),
        ("FromAttribute", {"x": "float16"}, "undefined", None),
        ("FromAttribute", {"x": "float16"}, "bool", None),
        ("FromAttributeAndInput", {"x": "float16"}, "float32", "float32"),
        ("FromAttributeAndInput", {"x": "float32"}, "float16", None),
        ("FromAttributeOrInput", {"x": "float32"}, "float32", "float32"),
        ("FromAttributeOrInput", {"x": "float16"}, "bool", None),
        ("FromAttributeOrInput", {"x": "float16"}, "undefined", "float16"),
    ],
)
def test_a_dtype_from_what_may_be_absent(program, op, dtypes, to, expected):
    answer = program.answer(dtype_request(op, dtypes, to))
    assert answer.is_registered
    assert answer.outputs == (expected and {"y": expected})


@pytest.mark.parametrize("number", [-1, 1000, 2**32])
def test_an_attribute_that_is_no_dtype_is_rejected(program, number):
    valid = dtype_request("FromAttribute", {"x": "float16"})
    invalid = replace(valid, call=replace(valid.call, attrs={"other": 1, "to": number}))
    assert program.answer(invalid).outputs is None


def test_no_dtype_inference_is_registered_for_a_free_output(program):
    free = dtype_request("Free", {"x": "float16"})
    assert [answer.is_registered for answer in program.run([free, replace(free, function="shape")])] == [False, True]


def recorded_tensor(given):
    if isinstance(given, dict):
        return TensorCase(given["shape"], given.get("value"), format=given.get("format"))
    return TensorCase(given)


def dynamic_names(tensors):
    return [name for name, tensor in tensors.items() if isinstance(tensor, dict) and tensor["param_type"] == "dynamic"]


def recorded_requests(spec, recorded):
    """The call, with each likely number of tensors for the dynamic outputs that the record leaves out."""
    inputs = {}
    for name, given in recorded["inputs"].items():
        is_dynamic = name in dynamic_names(spec["inputs"])
        inputs[name] = list(map(recorded_tensor, given)) if is_dynamic else recorded_tensor(given)
    dynamic = dynamic_names(spec["outputs"])
    stated = {name: len(shapes) for name, shapes in recorded.get("outputs", {}).items() if name in dynamic}
    counts = range(9) if dynamic and not stated else [max(stated.values(), default=1)]
    attributes = recorded.get("attrs", {})
    return [Request(spec, Call(inputs, attributes, dict.fromkeys(dynamic, count) | stated)) for count in counts]


def test_the_recorded_answers(reference_data, build):
    ops = json_lines(gzip.decompress((reference_data / "recorded/shapes.jsonl.gz").read_bytes()).decode())
    assert sum(len(op["calls"]) for op in ops) == 1211
    requests, records = [], []
    for op in ops:
        for recorded in op["calls"]:
            for each in recorded_requests(op["spec"], recorded):
                requests.append(each)
                records.append(recorded)

    answers = build(op["spec"] for op in ops).run(requests)
    for each, recorded, answer in zip(requests, records, answers, strict=True):
        if recorded.get("fails"):
            assert answer.outputs is None, (each.spec["op"], recorded)
        else:
            assert recorded["outputs"].items() <= (answer.outputs or {}).items(), (each.spec["op"], recorded, answer)
