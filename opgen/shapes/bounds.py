"""The largest shapes that a rule allows where it uses `unknown(most)`."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product

from opgen.shapes.call import Call
from opgen.shapes.evaluator import OutputShapes, Run, ShapeError
from opgen.shapes.operations import Int
from opgen.shapes.tree import Expression, Function, FunctionCall, Rule

_MOST_RUNS = 64


class _RunAtEnds(Run):
    """Takes each `unknown(most)` to be `most`, or 0 for those with one of the given arguments."""

    def __init__(self, rule: Rule, call: Call, at_zero: list[Expression]) -> None:
        super().__init__(rule, call)
        self._at_zero = at_zero

    def unknown(self, bound: Expression) -> Int:
        most = self.as_int(bound)
        return 0 if any(bound is other for other in self._at_zero) else most


def extreme_shapes(rule: Rule, call: Call) -> Iterator[dict[str, OutputShapes]]:
    """The outputs with each `unknown(most)` at either end of its range, since `n - unknown(n)` is largest at 0.

    What is still unknown in them has another cause. An end at which the rule rejects the call is left out.
    """
    calls = [node for node in rule.nodes if isinstance(node, FunctionCall)]
    bounds = [node.arguments[0] for node in calls if node.function is Function.UNKNOWN]
    for choice in islice(product((False, True), repeat=len(bounds)), _MOST_RUNS):
        run = _RunAtEnds(rule, call, [bound for bound, is_zero in zip(bounds, choice, strict=True) if is_zero])
        with suppress(ShapeError):
            run.block(rule.body)
            yield run.outputs()
