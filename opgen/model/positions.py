"""The positions at which CANN passes an op's tensors and attributes to its inference: those in the prototype."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from typing_extensions import assert_never

from opgen.base.words import folded
from opgen.model.definition import Definition, Where
from opgen.model.dtype_inference import CopyOfInput, DtypeSource, FixedDtype, FromAttribute, Lookup, dtype_sources
from opgen.model.prototype import Prototype
from opgen.model.terms import SIDES, Side
from opgen.shapes import tree
from opgen.shapes.interface import Arity, Attribute, DeclaredTensor, Interface
from opgen.shapes.tree import Rule

_Part = TypeVar("_Part", DeclaredTensor, Attribute)


class Obstacle(NamedTuple):
    """Why the inference cannot work with the prototype."""

    where: Where  # in the spec
    message: str


class Positions:
    """Pairs the parts of an op with those of its prototype. In a hand-written one, they may have other names."""

    def __init__(self, definition: Definition, prototype: Prototype, *, is_hand_written: bool) -> None:
        self._definition = definition
        self._prototype = prototype
        self._tensors = {side: self._pair_tensors(side) for side in SIDES}
        ours, theirs = [attr.name for attr in definition.op.attrs], [attr.name for attr in prototype.attrs]
        self._attrs = _pair(ours, theirs) if is_hand_written else _pair_by_name(ours, theirs)

    def _pair_tensors(self, side: Side) -> dict[str, int]:
        names = [port.name for port in self._definition.ports_of(side)]
        settings = self._definition.prototype_settings
        stated = [settings.override_of(side, name).name or name for name in names]
        pairs = _pair(stated, [tensor.name for tensor in self._prototype.side(side)])
        return {name: pairs[other] for name, other in zip(names, stated, strict=True) if other in pairs}

    def placed_interface(self, old: Interface) -> Interface:
        """The interface with the prototype's positions as its indices."""
        return replace(
            old,
            inputs=_placed(old.inputs, self._tensors[Side.INPUTS], len(self._prototype.inputs)),
            outputs=_placed(old.outputs, self._tensors[Side.OUTPUTS], len(self._prototype.outputs)),
            attributes=_placed(old.attributes, self._attrs, len(self._prototype.attrs)),
        )

    def placed_rule(self, rule: Rule) -> Rule:
        """The same for a rule, for the generated C++."""
        old = rule.interface
        new = self.placed_interface(old)
        if new == old:
            return rule
        moves: dict[object, object] = {}
        moves.update(zip(old.inputs, new.inputs, strict=True))
        moves.update(zip(old.attributes, new.attributes, strict=True))
        body = tree.rewritten(rule.body, lambda node: moves.get(node, node))
        return replace(rule, interface=new, body=body)

    def obstacles(self, rule: Rule) -> Iterator[Obstacle]:
        if self._is_same_as_op():
            return
        read = set(self._read_parts(rule))
        inputs, outputs = self._tensors[Side.INPUTS], self._tensors[Side.OUTPUTS]
        are_all_paired = len(inputs) == len(self._prototype.inputs)
        for each in rule.interface.inputs:
            is_never_passed = each.arity is not Arity.REQUIRED and are_all_paired
            if each in read and each.name not in inputs and not is_never_passed:
                message = f"the inference reads the input '{each.name}', which the prototype does not have"
                yield Obstacle((Side.INPUTS, each.name), message)
        for each in rule.interface.outputs:
            if each.name not in outputs:
                message = f"the inference sets the output '{each.name}', which the prototype does not have"
                yield Obstacle((Side.OUTPUTS, each.name), message)
        for position, output in enumerate(self._prototype.outputs):
            if position not in outputs.values():
                yield Obstacle(("shapes",), f"the inference does not set the prototype's output '{output.name}'")
        for attr, attribute in zip(self._definition.op.attrs, rule.interface.attributes, strict=True):
            if attribute not in read:
                continue
            reads = f"the inference reads the attribute '{attr.name}'"
            if attr.name not in self._attrs:
                yield Obstacle(("attrs", attr.name), f"{reads}, which the prototype does not have")
                continue
            type_ = self._prototype.attrs[self._attrs[attr.name]].type
            if type_ is None or type_.registered is not attr.type.registered:
                message = f"{reads} as {attr.type}, but the prototype has {type_ or 'another type'}"
                yield Obstacle(("attrs", attr.name), message)

    def _is_same_as_op(self) -> bool:
        """Whether every part of the op and of the prototype is paired, and each attribute has the same type in both."""
        for side in SIDES:
            paired = len(set(self._tensors[side].values()))
            if paired != len(self._definition.ports_of(side)) or paired != len(self._prototype.side(side)):
                return False
        theirs = self._prototype.attrs
        return all(
            attr.name in self._attrs and theirs[self._attrs[attr.name]].type is attr.type.registered
            for attr in self._definition.op.attrs
        )

    def _read_parts(self, rule: Rule) -> Iterator[DeclaredTensor | Attribute]:
        yield from (node for node in rule.nodes if isinstance(node, DeclaredTensor | Attribute))
        for source in dtype_sources(self._definition) or ():
            yield from self._read_for_dtype(source, rule.interface)

    def _read_for_dtype(self, source: DtypeSource | None, interface: Interface) -> Iterator[DeclaredTensor | Attribute]:
        match source:
            case FromAttribute(index=index, allowed=allowed, if_undefined=fallback):
                yield interface.attributes[index]
                if allowed:
                    yield from (interface.inputs[each.index] for each in allowed.inputs)
                yield from self._read_for_dtype(fallback, interface)
            case CopyOfInput(input=copied):
                yield interface.inputs[copied.index]
            case Lookup(inputs=inputs):
                yield from (interface.inputs[each.index] for each in inputs)
            case FixedDtype() | None:
                pass
            case _:
                assert_never(source)


def _pair_by_name(ours: Sequence[str], theirs: Sequence[str]) -> dict[str, int]:
    positions = {name: position for position, name in enumerate(theirs)}
    return {name: positions[name] for name in ours if name in positions}


def _pair(ours: Sequence[str], theirs: Sequence[str]) -> dict[str, int]:
    """The position of each of our names among theirs.

    A name that is missing there is the one that differs only in style, as `keepDims` does from `keep_dims`. Failing
    that, it is the one at its position, unless other names show that the two orders differ.
    """
    pairs = _pair_by_name(ours, theirs)
    free = {position: name for position, name in enumerate(theirs) if name not in pairs}
    by_letters = {folded(name): position for position, name in free.items()}
    for name in ours:
        if name not in pairs and folded(name) in by_letters:
            pairs[name] = by_letters.pop(folded(name))
    if all(pairs.get(name, position) == position for position, name in enumerate(ours)):
        return {name: position for position, name in enumerate(ours[: len(theirs)])}
    return pairs


def _placed(parts: Sequence[_Part], positions: dict[str, int], length: int) -> tuple[_Part, ...]:
    """The parts that the prototype does not have go after its own, where CANN passes nothing."""
    missing = [part.name for part in parts if part.name not in positions]
    positions = positions | {name: position for position, name in enumerate(missing, length)}
    return tuple(
        part if part.index == positions[part.name] else replace(part, index=positions[part.name]) for part in parts
    )
