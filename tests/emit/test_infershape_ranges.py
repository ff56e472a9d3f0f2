"""The generated InferShapeRange keeps its guarantees, and gives the bounds that a person would."""

import os
import random
from dataclasses import replace

import pytest
from support import inference
from support.inference import Request
from support.random_rules import INTERFACE, SPEC, hidden, random_call, random_rule

from opgen.shapes.call import TensorCase
from opgen.shapes.checker import check_rule
from opgen.shapes.evaluator import Run, ShapeError, evaluate

# For a longer search, set OPGEN_RANDOM_RULES to a larger number.
RANDOM_RULES = int(os.environ.get("OPGEN_RANDOM_RULES", "16")) // 4

# `I` stands for an int, and `F` for a float.
LEAVES = {"I": ["a", "b", "c", "a", "b", "(c - 2)", "2", "-3"], "F": ["(a * 0.7)", "(b - 1.5)", "rate", "-0.3"]}
FORMS = {
    "I": [
        *("(I + I)", "(I - I)", "(I * I)", "(I // I)", "(I % I)", "ceil_div(I, I)", "(-I)", "abs(I)", "min(I, I)"),
        *("max(I, I)", "unknown(I)", "floor(F)", "ceil(F)", "int(F)", "broadcast([a], [I])[0]", "same([I], [b])[0]"),
    ],
    "F": ["(F + F)", "(F - I)", "(F * F)", "(I / F)", "(I / I)", "(-F)", "float32(F)"],
}

# A rule for y, the ranges of x and w, and the range of y.
EXAMPLES = [
    ("y = x", [[1, 4], [8, -1]], None, [[1, 4], [8, -1]]),
    ("y = [unknown(prod(x)), rank(x)]", [[1, 4], [8, 4]], None, [[0, 2], [32, 2]]),
    ("y = [unknown(prod(x)), rank(x)]", [[1, 1], [-1, -1]], None, [[0, 2], [-1, 2]]),
    ("y = [unknown(prod(x)), rank(x)]", [[1, 0], [-1, 0]], None, [[0, 2], [0, 2]]),
    ("y = [unknown(prod(x)), rank(x)]", [[1, 1], [2**40, 2**40]], None, [[0, 2], [-1, 2]]),
    ("y = [unknown(prod(x)), rank(x)]", [[2**62 + 1], [2**62 + 1]], None, [[0, 1], [2**62 + 1, 1]]),
    ("y = [unknown(prod(x)), rank(x)]", [[-2], [-2]], None, [[0, 0], [-1, -1]]),
    ("y = [x[0] + 1 - unknown(x[0]), x[1] // 2 - 1]", [[5, 4], [5, -1]], None, [[1, 1], [6, -1]]),
    ("y = [floor(x[0] * 1.5), ceil_div(x[0], x[1])]", [[3, 0], [7, 2]], None, [[4, 2], [10, 7]]),
    ("y = broadcast(x, w)", [[1, 2, 1], [4, 6, 1]], [[1, 1, 3], [6, 9, 5]], [[1, 2, 3], [6, 6, 5]]),
    ("y = same(x, w)", [[1, 2], [4, -1]], [[2, 2], [9, 2]], [[2, 2], [4, 2]]),
    ("y = same(x, w)", [[3], [3]], [[4], [4]], None),
    ("y = x if x[0] > 2 else []", [[1], [4]], None, [[-2], [-2]]),
]


def spec(op, rule):
    return {"op": op, **SPEC, "shapes": rule, "infer": ["shape", "range"]}


@pytest.fixture(scope="module")
def build(build_cache, tmp_path_factory):
    return lambda specs: inference.build(build_cache, tmp_path_factory.mktemp("ranges"), list(specs))


@pytest.fixture(scope="module")
def examples(build):
    rules = dict.fromkeys(rule for rule, *_ in EXAMPLES)
    specs = {rule: spec(f"Example{number}", f"{rule}\nys = []") for number, rule in enumerate(rules)}
    without_ranges = {"op": "InTheSameUnit", **SPEC, "shapes": "y = x\nys = []"}
    program = build([*specs.values(), without_ranges])

    def answer(rule, x, w=None, missing="nothing"):
        call = replace(random_call(random.Random(0)), output_counts={"ys": 0})
        least, most = (
            replace(call, inputs=call.inputs | {"x": TensorCase(x[end]), "w": TensorCase((w or x)[end])})
            for end in (0, 1)
        )
        return program.answer(Request(specs[rule], least, "range", largest=most, missing=missing))

    return answer


@pytest.mark.parametrize(("rule", "x", "w", "y"), EXAMPLES)
def test_examples(examples, rule, x, w, y):
    answer = examples(rule, x, w)
    assert answer.outputs == (y and {"y": y, "ys": []})
    assert answer.allocations == 0 or y is None


def test_a_rejection_shows_the_ranges(examples):
    assert "x is [1, 3] to [-1, 3]" in examples("y = same(x, w)", [[1, 3], [-1, 3]], [[4], [4]]).log


@pytest.mark.parametrize("missing", ["inputs", "outputs", "instances"])
def test_a_null_pointer_rejects_the_call(examples, missing):
    answer = examples("y = x", [[1], [4]], missing=missing)
    assert answer.outputs is None
    assert "absent" in answer.log


class RunWithData(Run):
    """Gives each `unknown(most)` a value, as the device does."""

    rng = None

    def unknown(self, bound):
        most = self.as_int(bound)
        if most < 0:
            raise ShapeError("no value fits")
        return self.rng.choice([0, most, self.rng.randint(0, most)])


def real_outputs(rng, rule, call):
    run = RunWithData(rule, call)
    run.rng = rng
    try:
        run.block(rule.body)
        return run.outputs()
    except ShapeError:
        return None


def around(rng, call):
    """The smallest and the largest call of some ranges that include this call."""
    widened = {name for name in call.inputs if rng.random() < 0.7}

    def end(move):
        def change(name, tensor):
            return replace(tensor, shape=list(map(move, tensor.shape)), value=None) if name in widened else tensor

        return call.with_each_tensor(change)

    least = end(lambda size: rng.choice([size, size, rng.randint(0, size)]))
    return least, end(lambda size: rng.choice([size, size, size + 1, size + 5, -1]))


def shapes_in(outputs):
    return [outputs["y"], *outputs["ys"]]


def is_inside(shape, least, most):
    if least == most == [-2]:
        return True
    ends = zip(least, shape, most, strict=True)
    return all(0 <= low <= size and (size <= high or high == -1) for low, size, high in ends)


def check_ranges(rng, program, specs, new_call):
    """Returns how many dimensions had two different bounds, of which the upper one is finite."""
    bounded = 0
    for each in specs:
        rule = check_rule(each["shapes"], INTERFACE)
        calls = [new_call(rng) for _ in range(150)]
        valid = [(call, outputs) for call in calls if (outputs := real_outputs(rng, rule, call))]
        bounds = [around(rng, call) for call, _ in valid]
        requests = [Request(each, least, "range", largest=most) for least, most in bounds]
        for request, answer, (call, outputs) in zip(requests, program.run(requests), valid, strict=True):
            story = f"{each['shapes']}\n{call}\n{request.call}\n{request.largest}\n{outputs}\n{answer}"
            assert answer.outputs, story
            for shape, (least, most) in zip(shapes_in(outputs), shapes_in(answer.outputs), strict=True):
                assert is_inside(shape, least, most), story
                bounded += sum(low < high for low, high in zip(least, most, strict=True))
    return bounded


def test_random_rules_keep_the_guarantees(build):
    rng = random.Random(0)
    specs = [spec(f"Ranges{number}", random_rule(rng)) for number in range(RANDOM_RULES)]
    program = build(specs)
    assert check_ranges(rng, program, specs, random_call) > 20

    for each in specs:
        rule = check_rule(each["shapes"], INTERFACE)
        calls = [random_call(rng) for _ in range(40)]
        for call, answer in zip(calls, program.run([Request(each, call, "range") for call in calls]), strict=True):
            outputs = real_outputs(rng, rule, call)
            expected = outputs and [[shape, shape] for shape in shapes_in(outputs)]
            assert (answer.outputs and shapes_in(answer.outputs)) == expected, f"{each['shapes']}\n{call}"
        check_shapes(program, each, [hidden(rng, call) for call in calls])


def check_shapes(program, each, calls):
    """The bounds must not change InferShape."""
    rule = check_rule(each["shapes"], INTERFACE)
    for call, answer in zip(calls, program.run([Request(each, call) for call in calls]), strict=True):
        try:
            expected = evaluate(rule, call)
        except ShapeError:
            expected = None
        assert answer.outputs == expected, f"{each['shapes']}\n{call}"


def filled(rng, form, depth):
    def part(kind):
        return filled(rng, rng.choice(FORMS[kind]), depth - 1) if rng.random() < depth / 2 else rng.choice(LEAVES[kind])

    return "".join(part(letter) if letter in FORMS else letter for letter in form)


def test_random_arithmetic_keeps_its_bounds(build):
    rng = random.Random(0)
    forms = [*FORMS["I"], *(f"floor({form} * 4)" for form in FORMS["F"])]
    specs = []
    for number in range(RANDOM_RULES):
        # Each expression has its own branch, so that it is tested even if another one rejects the call.
        branches = "".join(f"if n == {n}:\n    v = {filled(rng, form, number % 3)}\nel" for n, form in enumerate(forms))
        rule = f"x: [a, b, c]\n{branches}se:\n    v = 0\ny = [v + 1000]\nys = []\n"
        specs.append(spec(f"Arithmetic{number}", rule))

    def new_call(_):
        call = random_call(rng)
        inputs = call.inputs | {"x": TensorCase(rng.choices(range(7), k=3))}
        attrs = call.attrs | {"n": rng.randrange(len(forms))}
        return replace(call, inputs=inputs, attrs=attrs, output_counts={"ys": 0})

    program = build(specs)
    assert check_ranges(rng, program, specs * 4, new_call) > 100 * len(specs)
    for each in specs:
        check_shapes(program, each, [hidden(rng, new_call(rng)) for _ in range(100)])
