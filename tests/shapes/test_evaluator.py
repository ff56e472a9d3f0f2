"""What rules compute, and which calls they reject."""

import random

import pytest
from support.random_rules import INTERFACE, hidden, random_call, random_rule

from opgen.base import limits
from opgen.shapes.call import Call, TensorCase
from opgen.shapes.checker import check_rule
from opgen.shapes.evaluator import ShapeError, evaluate
from opgen.shapes.interface import Arity, DeclaredTensor, Interface

ATTRIBUTES = {"n": -1, "flag": True, "axes": [0], "mode": "a", "rate": 1e-5, "masks": [], "table": [[1], [2, 3]]}
UNKNOWN = [-2]


def run(rule, x=(2, 3), w=(3,), index=None, parts=(), **others):
    inputs = {"x": TensorCase(x), "w": TensorCase(w), "parts": [TensorCase(part) for part in parts]}
    inputs["index"] = TensorCase([2], index)
    if "bias" in others:
        inputs["bias"] = TensorCase(others.pop("bias"))
    return evaluate(check_rule(f"{rule}\nys = []", INTERFACE), Call(inputs, ATTRIBUTES | others))["y"]


@pytest.mark.parametrize(
    ("rule", "call", "expected"),
    [
        ("y = [-7 // 2 + 9, -7 % 3, ceil_div(7, 2), ceil_div(-7, 2) + 9, abs(n)]", {}, [5, 2, 4, 6, 1]),
        ("y = [n + 2, x[0] + 2]", {"x": [-1]}, [1, -1]),  # an attribute's -1 is a number
        ("y = [0 * x[0], prod([x[0], 0]), sum(x), max(x)]", {"x": [-1, 4]}, [0, 0, -1, -1]),
        ("y = [rank(x), x[0]]", {"x": UNKNOWN}, [-1, -1]),
        ("y = [*x, 1]", {"x": UNKNOWN}, UNKNOWN),
        ("y = values(index)", {}, [-1, -1]),
        ("y = values(index)", {"index": [4, 0]}, [4, 0]),
        ("y = [1 if x == w else 0]", {"x": [-1, 2], "w": [1, 3]}, [0]),
        ("y = [1 if x == w else 0]", {"x": [-1, 3], "w": [1, 3]}, [-1]),
        ("y = [1 if rate == 1e-5 and rate > 0 else 0]", {}, [1]),
        ("y = [1 if x[0] > 0 and x[5] > 0 else 0]", {"x": [-1]}, [-1]),
        ("if x[0] > 0:\n  y = [x[5]]\nelse:\n  y = [1 // 0]", {"x": [-1]}, UNKNOWN),
        ("y = broadcast(x, w)", {"x": [-1, -1, -1, 1], "w": [1, 0, -1]}, [-1, -1, 0, -1]),
        ("y = broadcast(x, w)", {"w": UNKNOWN}, UNKNOWN),
        ("y = same(x, w)", {"x": [-1, 3], "w": [2, -1]}, [2, 3]),
        ("y = same(parts)", {"parts": [UNKNOWN, [2]]}, [2]),
        ("y = reduce(x, [0, -2], False)", {}, [3]),
        ("y = reduce(x, [], False)", {}, [2, 3]),
        ("y = reduce(x, [0, -1], True)", {"x": []}, []),
        ("y = reduce(x, values(index), True)", {}, [-1, -1]),
        ("y = reduce(x, values(index), False)", {}, UNKNOWN),
        ("y = reduce(x, values(index), False)", {"x": []}, []),
        ("y = replace(x, values(index)[0], 1)", {}, [-1, -1]),
        ("x: [*batch, K]\nw: [K]\ny = [*batch, K]", {"x": [2, -1]}, [2, 3]),
        ("x: [*batch, M]\nw: [*batch, N]\ny = batch", {"x": UNKNOWN, "w": [5, 1]}, [5]),
        ("x: [*outer, *w]\ny = outer", {}, [2]),
        ("x: [K, K + 1]\ny = [K]", {}, [2]),
        ("bias: [N]\ny = [N]", {}, [-1]),
        ("parts: [N, _]\ny = [N]", {"parts": [[-1, 1], [4, 2]]}, [4]),
        ("[first, *others] = table\ny = first + others[0]", {}, [1, 2, 3]),
        ("y = [n for pair in zip(x, x[::-1]) for n in pair]", {}, [2, 3, 3, 2]),
        ("y = [v for v in x if v > 2]", {"x": [3, -1]}, UNKNOWN),
    ],
)
def test_shapes(rule, call, expected):
    assert run(rule, **call) == expected


@pytest.mark.parametrize(
    ("rule", "call", "reason"),
    [
        ("x: [K]\ny = x", {}, r"'x: \[K\]' failed: \[2, 3\] has 2 items, not 1 \(x has shape \[2, 3\], w has"),
        ("y = [values(index)[0] // 0]", {"index": [4, 5]}, r"index has values \[4, 5\], n is -1, .* rate is 1e-05"),
        ("x: [K, _]\nw: [K]\ny = x", {}, "3 differs from 2"),
        ("parts: [N]\ny = x", {"parts": [[1], [2]]}, "2 differs from 1"),
        ("assert x[0] > 0 and n > 0, 'No.'\ny = x", {"x": [-1]}, "'n > 0' failed: No."),
        ("y = [x[2]]", {}, "out of range"),
        ("y = [x[0] % (n + 1)]", {}, "division by zero"),
        ("y = [n + 1]", {"n": 2**63 - 1}, "64 bits"),
        ("y = [n // -1]", {"n": -(2**63)}, "64 bits"),
        ("y = [max(x)]", {"x": []}, r"max\(\) got an empty list"),
        ("y = bias", {}, "bias is absent"),
        ("y = [n]", {}, "negative dimension"),
        ("y = [1] * 26", {}, "rank above 25"),
        ("y = [a for a, b in zip(x, w)]", {}, "differ in length"),
        ("y = broadcast(x, w)", {"w": [2]}, "cannot be broadcast"),
        ("y = reduce(x, [2], True)", {}, "out of range"),
        ("y = [len(range(n))]", {"n": limits.RULE_LIST_ITEMS + 1}, "limit"),
        ("y = [len(x * n)]", {"n": 2**63 - 1}, "limit"),
        ("y = [len([x] * n)]", {"n": limits.RULE_LIST_SHAPES + 1}, "limit"),
        ("y = [len([range(n)] * 2)]", {"n": limits.RULE_LIST_ITEMS}, "limit"),
    ],
)
def test_rejections(rule, call, reason):
    with pytest.raises(ShapeError, match=reason):
        run(rule, **call)


def test_a_dynamic_output_has_as_many_tensors_as_its_caller_says():
    rule = check_rule("y = x\nys = [x] * x[0]", INTERFACE)
    assert evaluate(rule, Call({"x": TensorCase([-1])}))["ys"] is None
    assert evaluate(rule, Call({"x": TensorCase([-1])}, {}, {"ys": 2}))["ys"] == [UNKNOWN] * 2
    with pytest.raises(ShapeError, match="ys has 2 tensors, but the shape rule gives 1 shape"):
        evaluate(rule, Call({"x": TensorCase([1])}, {}, {"ys": 2}))


@pytest.mark.parametrize(("shape", "expected"), [([1], [[7], [1]]), ([2], [[2], [2]]), ([-1], [UNKNOWN, [-1]])])
def test_an_in_place_output_defaults_to_its_input_and_does_not_hide_it(shape, expected):
    x, y = DeclaredTensor("from", 0, Arity.REQUIRED), DeclaredTensor("y", 1, Arity.REQUIRED)
    rule = check_rule("if from_[0] == 1:\n  from_ = [7]\ny = from_", Interface((x,), (x, y)))
    assert list(evaluate(rule, Call({"from": TensorCase(shape)})).values()) == expected


def is_less_known(partial, full):
    if partial == UNKNOWN:
        return True
    return len(partial) == len(full) and all(a in (-1, b) for a, b in zip(partial, full, strict=True))


@pytest.mark.parametrize("seed", range(3))
def test_hiding_never_rejects_a_valid_call_or_changes_a_known_dimension(seed):
    rng = random.Random(seed)
    valid = 0
    for _ in range(50):
        rule = check_rule(random_rule(rng), INTERFACE)
        for call in (random_call(rng) for _ in range(10)):
            try:
                full = evaluate(rule, call)
            except ShapeError:
                continue
            valid += 1
            for partial_call in (hidden(rng, call) for _ in range(3)):
                partial = evaluate(rule, partial_call)
                pairs = zip([partial["y"], *partial["ys"]], [full["y"], *full["ys"]], strict=True)
                assert all(is_less_known(*pair) for pair in pairs), (rule.text, call, partial_call)
    assert valid > 150
