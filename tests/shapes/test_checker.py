"""A mistake in a rule is located and explained."""

import contextlib
import random
import re

import pytest
from support.random_rules import INTERFACE, any_random_rule, random_call

from opgen.base import limits
from opgen.shapes.checker import check_rule
from opgen.shapes.evaluator import ShapeError, evaluate
from opgen.shapes.parsing import InvalidRuleError


def mistakes(rule):
    with pytest.raises(InvalidRuleError) as raised:
        check_rule(f"{rule}\nys = []", INTERFACE)
    return raised.value.mistakes


@pytest.mark.parametrize(
    ("rule", "at", "message", "hint"),
    [
        ("y = [mode == '均值' and flga]", "flga", "unknown name 'flga'", "'flag'"),
        ("y = brodcast(x, w)", "brodcast", "unknown function", "'broadcast'"),
        ("y = [i for i, v in enumerate(x)]", "i, v", "needs a 'zip'", "zip(x, y)"),
        ("y = reversed(x)", "reversed", "unknown function", "[::-1]"),
        ("y = n", "n", "an int, but a list of ints is needed", "[n]"),
        ("y = x + 1", "x + 1", "cannot take a list of ints and an int", "comprehension"),
        ("y = [x]", "[x]", "a list of shapes, but", "x[0]"),
        ("y = [n, x]", "x]", "but the first is an int", "'*'"),
        ("y = [n / 2]", "[n / 2]", "a list of floats", "ceil_div"),
        ("y = [rate // 2]", "rate", "a float and an int", "floor(a / b)"),
        ("y = x if n else w", "n else", "a bool is needed", "n != 0"),
        ("y = x if flag else 1", "x if", "the two branches", "[n]"),
        ("y = x.shape", "x.shape", "cannot use attributes", "its shape"),
        ("y = reduce(x, 0, True)", "0,", "'reduce' needs a list of ints", "[axis, ...]"),
        ("y = reduce(x, [0])", "reduce", "cannot take 2 arguments", "keep"),
        ("y = reduce(x, [0], keep=True)", "True", "keyword arguments", "position"),
        ("y = values(x)", "values", "never an integer, float32 or double", "its shape"),
        ("y = values(axes)", "values", "one input tensor", "values(x)"),
        ("y = [9223372036854775808]", "922", "out of range", "64 bits"),
        ("y = (x", "(x", "never closed", "Python"),
        ("assert format(x) == 'NCWH'\ny = x", "'NCWH'", "unknown format", "'NCHW'"),
        ("assert x is None\ny = x", "x is", "only an optional input", "param_type"),
        ("assert x > 0\ny = x", "x > 0", "the two sides", "[n]"),
        ("assert flag, f'{n}'\ny = x", "f'", "must be a string", "plain text"),
        ("for v in x:\n  y = [v]", "for", "cannot use loops", "comprehension"),
        ("return x", "return", "cannot use 'return'", "y = x"),
        ("y = x\ny = w", "y = w", "may already be set", "once"),
        ("x = w\ny = x", "x = w", "cannot be set", "new name"),
        ("y: x", "y: x", "not an input", "y = ..."),
        ("x: [*a, *b]\ny = a", "*b", "only one new", "earlier pattern"),
        ("w: bais\ny = x", "bais", "unknown name", "'bias'"),
        ("a = y\ny = x", "y", "not set yet", "set it first"),
        ("a = 1\nif flag:\n  y = x", "if flag", "not set in every branch", "'else'"),
        ("if flag:\n  a = 1\ny = [a]", "a]", "not set in every branch", "'else'"),
        ("if flag:\n  a = 1\nelse:\n  a = x\ny = x", "x", "an int is needed", "x[0]"),
        ("if flag:\n  a = mode\ny = x", "mode", "cannot depend on a condition", "compare it"),
        ("yy = x", "yy", "'y' is never set", "instead of 'yy'"),
    ],
)
def test_a_mistake(rule, at, message, hint):
    [mistake] = mistakes(rule)
    assert rule.split("\n")[mistake.line - 1][mistake.column - 1 :].startswith(at)
    assert message in mistake.message
    assert hint in mistake.hint


def test_independent_mistakes_are_all_reported_and_their_consequences_are_not():
    assert [mistake.line for mistake in mistakes("a = oops\nb = [a]\nassert n\ny = b")] == [1, 3]


@pytest.mark.parametrize(
    "rule",
    [
        "y = x" + " " * limits.RULE_CHARACTERS,
        "y = [" + "-" * 5000 + "n]",
        "y = [" + "n + " * 2000 + "n]",
        "y = [v" + " for v in x" * 100 + "]",
        "y = [" + "n," * limits.RULE_NODES + "]",
        "y = [" + "(1 if 0 < " * 14 + "n" + " < 2 else 0)" * 14 + "]",
    ],
    ids=["characters", "signs", "sum", "loops", "nodes", "repeated-operands"],
)
def test_a_rule_past_a_limit(rule):
    assert [mistake.is_limit for mistake in mistakes(rule)] == [True]


ODD = [
    "None",
    "_",
    "*",
    "[]",
    "()",
    "1.5",
    "'a'",
    "b''",
    "...",
    "1j",
    "lambda: 0",
    "{}",
    "y",
    "ys",
    "zip",
    "(a := 1)",
    "\0",
]


def test_a_damaged_rule_is_refused_or_runs():
    rng = random.Random(0)
    accepted = 0
    for _ in range(1500):
        pieces = re.findall(r"\w+|\s+|.", any_random_rule(rng))
        pieces[rng.randrange(len(pieces))] = rng.choice([rng.choice(ODD), rng.choice(pieces)])
        with contextlib.suppress(InvalidRuleError, ShapeError):
            rule = check_rule("".join(pieces), INTERFACE)
            accepted += 1
            evaluate(rule, random_call(rng))
    assert 50 < accepted < 1000
