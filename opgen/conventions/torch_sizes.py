"""Which attributes a rule uses as sizes. Those are `SymInt`s, so that a new value does not compile a new graph."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from opgen.shapes import tree
from opgen.shapes.interface import Attribute, DeclaredTensor
from opgen.shapes.tree import Function, Variable

# Where a number can come from. A tensor stands for its dimensions.
_Origin: TypeAlias = Attribute | DeclaredTensor | Variable
_Flows: TypeAlias = Mapping[_Origin, set[_Origin]]  # what each variable is computed from


def size_attributes(rule: tree.Rule) -> set[str]:
    """Those that a dimension is computed from or compared with. An axis or a count only chooses among dimensions."""
    flows = _flows(rule)
    sizes = _traced(rule.results, flows)
    for node in rule.nodes:
        related = _traced(_related(node), flows)
        if any(isinstance(origin, DeclaredTensor) for origin in related):
            sizes |= related
    return {origin.name for origin in sizes if isinstance(origin, Attribute)}


def _flows(rule: tree.Rule) -> _Flows:
    flows: dict[_Origin, set[_Origin]] = defaultdict(set)
    for node in rule.nodes:
        match node:
            case tree.Assign(targets=targets, value=value):
                for target in targets:
                    flows[target] |= _origins(value)
            case tree.Loop(targets=targets, sources=sources):
                for target, source in zip(targets, sources, strict=True):
                    flows[target] |= _origins(source)
            case tree.MatchInput(input=matched, pattern=pattern) | tree.MatchList(value=matched, pattern=pattern):
                for item in pattern:
                    if isinstance(item.target, Variable):
                        flows[item.target] |= _origins(matched)
    return flows


def _related(node: object) -> set[_Origin]:
    """The numbers that a node compares with each other."""
    match node:
        case tree.Comparison(left=left, right=right):
            return _origins(left, right)
        case tree.MatchInput(input=matched, pattern=pattern) | tree.MatchList(value=matched, pattern=pattern):
            return _origins(matched, *(item.target for item in pattern))
        case _:
            return set()


def _traced(origins: Iterable[_Origin], flows: _Flows) -> set[_Origin]:
    found = set(origins)
    pending = list(found)
    while pending:
        earlier = flows.get(pending.pop(), set()) - found
        found |= earlier
        pending += earlier
    return found


def _origins(*nodes: object) -> set[_Origin]:
    found: set[_Origin] = set()
    for node in nodes:
        found |= {node} if isinstance(node, _Origin) else _origins(*_operands(node))
    return found


def _operands(node: object) -> Iterable[object]:
    """The parts of an expression whose numbers go into its result."""
    match node:
        case tree.ReadInput(input=part) | tree.ReadAttribute(attribute=part) | tree.ReadVariable(variable=part):
            return [part]
        case tree.Negate(operand=part) | tree.Spread(value=part) | tree.Comprehension(item=part):
            return [part]
        case tree.Index(items=part) | tree.Slice(items=part) | tree.Repeat(items=part):
            return [part]
        case tree.Arithmetic(left=first, right=second) | tree.Choice(if_true=first, if_false=second):
            return [first, second]
        case tree.ListOf(items=items):
            return items
        case tree.FunctionCall(function=Function.LEN | Function.RANGE | Function.CONTAINS):
            return []
        case tree.FunctionCall(function=Function.REDUCE, arguments=[shape, *_]):
            return [shape]
        case tree.FunctionCall(function=Function.REPLACE | Function.REPLACE_SEVERAL, arguments=[shape, _, size]):
            return [shape, size]
        case tree.FunctionCall(arguments=arguments):
            return arguments
        case _:
            return []
