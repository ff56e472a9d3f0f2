"""Seeded calls that pass an op's shape rule, and that together reach every part of it."""

import random
from collections.abc import Hashable
from dataclasses import dataclass, field

from opgen.model.definition import Definition
from opgen.model.shape_inference import limit_reported
from opgen.model.terms import Side
from opgen.run.generate.choices import Chooser, Goal
from opgen.run.generate.explorer import Decision, Explorer
from opgen.shapes import tree
from opgen.shapes.budget import shared_budget
from opgen.shapes.call import Call
from opgen.shapes.evaluator import ShapeError

_ENOUGH_CALLS = 24
_MOST_STEPS = 5000  # the total number of statements to try; a rule may never accept rank 0, for example
_GOALS = (Goal.ORDINARY, Goal.ORDINARY, Goal.ORDINARY, Goal.RANK_0, Goal.EMPTY)


@dataclass
class Generated:
    calls: list[Call] = field(default_factory=list)
    unreached: list[str] = field(default_factory=list)  # parts of the rule that neither a call nor a case reaches


def generate_calls(definition: Definition, seed: int = 0, number: int | None = None) -> Generated:
    """The calls have no dtypes. They state formats and values only where the rule reads them."""
    rule = definition.shapes
    if rule is None:
        return Generated()
    with limit_reported(definition), shared_budget():
        return _search(definition, rule, seed, _ENOUGH_CALLS if number is None else number)


def _search(definition: Definition, rule: tree.Rule, seed: int, number: int) -> Generated:
    rng = random.Random(f"{definition.op.type} {seed}")
    chooser = Chooser(definition, rule, rng)
    examples = [case.call for case in definition.testing.runnable_cases]
    branches = _branches(rule)
    wanted: set[Hashable] = {*branches, Goal.RANK_0, Goal.EMPTY, *_presences(definition)}

    calls: list[Call] = []
    reached: set[Hashable] = set()
    steps = 0
    while steps < _MOST_STEPS and (len(calls) < number or not wanted <= reached):
        chooser.goal = rng.choice(_GOALS)
        explorer = Explorer(definition, rule, chooser)
        if examples and rng.random() < 0.25:  # a case helps with conditions that random calls rarely satisfy
            explorer.start_from(rng.choice(examples), keep=0.7)
        try:
            call = explorer.find_call()
        except ShapeError:
            continue
        finally:
            steps += explorer.steps + 1
        features = (explorer.decisions | _features(definition, call)) & wanted
        if not features <= reached or (len(calls) < number and call not in calls):
            calls.append(call)
            reached |= features

    for example in examples:
        reached |= Explorer(definition, rule, chooser).decisions_of(example)
    return Generated(calls, list(dict.fromkeys(text for decision, text in branches.items() if decision not in reached)))


def _presences(definition: Definition) -> list[tuple[str, bool]]:
    optional = [port.name for port in definition.ports_of(Side.INPUTS) if port.optional]
    return [(name, is_present) for name in optional for is_present in (True, False)]


def _features(definition: Definition, call: Call) -> set[Hashable]:
    features: set[Hashable] = {(port.name, port.name in call.inputs) for port in definition.ports_of(Side.INPUTS)}
    for tensor in call.tensors:
        if tensor.value is None and not tensor.shape:
            features.add(Goal.RANK_0)
        if tensor.value is None and 0 in tensor.shape:
            features.add(Goal.EMPTY)
    return features


def _branches(rule: tree.Rule) -> dict[Decision, str]:
    """Both results of each condition in the rule, with a description."""
    branches = {}
    for node in rule.nodes:
        for holds in (True, False):
            result = "true" if holds else "false"
            if isinstance(node, tree.Branch):
                branches[Decision(id(node.condition.test), holds)] = f"'{node.condition.source.on_one_line}' {result}"
            if isinstance(node, tree.Assign | tree.MatchInput | tree.MatchList | tree.Condition):
                for choice in tree.walk(node):
                    if isinstance(choice, tree.Choice):
                        description = f"a condition in '{node.source.on_one_line}' {result}"
                        branches[Decision(id(choice.condition), holds)] = description
    return branches
