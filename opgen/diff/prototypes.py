"""Changes to the graph prototype, other than those that the changes to the def already describe."""

from collections.abc import Iterator
from dataclasses import replace

from opgen.base.words import listing, value_text
from opgen.diff.change import Delta
from opgen.diff.parameters import counterparts, list_changes, param_type_change
from opgen.emit import Kind
from opgen.model.definition import Definition
from opgen.model.derive_prototype import derive_prototype
from opgen.model.prototype import ProtoAttr, ProtoTensor, Prototype, PrototypeSettings, first_difference
from opgen.model.terms import SIDES

_EMPTY = Prototype("", (), (), ())


def prototype_changes(old: Definition, new: Definition) -> Iterator[Delta]:
    both_specs = old.is_spec and new.is_spec
    if old.prototype and new.prototype:
        before, after = old.prototype, new.prototype
    elif both_specs and Kind.PROTO not in old.rendering.skip | new.rendering.skip:
        before, after = derive_prototype(old), derive_prototype(new)
    else:
        return
    if _is_same(before, after):
        return
    old_plain, new_plain = (_plain(each, with_implied_defaults=both_specs) for each in (old, new))
    yield from changes_between(before, after, old_plain, new_plain)


def changes_between(
    before: Prototype, after: Prototype, old_plain: Prototype = _EMPTY, new_plain: Prototype = _EMPTY
) -> Iterator[Delta]:
    """Leaves out the changes that are also between the two plain prototypes."""
    described = set(_changes(old_plain, new_plain))
    deltas = [delta for delta in _changes(before, after) if delta not in described]
    for name, dtypes in _lost_dtypes(before, after, old_plain, new_plain):
        deltas.append(Delta("prototype", f"{listing(dtypes)} removed for {name}", breaking=True))
    for name, dtypes in _lost_dtypes(after, before, new_plain, old_plain):
        deltas.append(Delta("prototype", f"{listing(dtypes)} added for {name}"))
    for delta in dict.fromkeys(deltas):
        yield Delta("prototype", f"{delta.message} in the prototype", delta.breaking)


def _is_same(old: Prototype, new: Prototype) -> bool:
    """Most prototypes are, and this is quicker to find out than what the changes to the def describe."""
    return old.attrs == new.attrs and first_difference(old, new) is None


def _plain(definition: Definition, *, with_implied_defaults: bool) -> Prototype:
    """The prototype that repeats the def and adds nothing."""
    implied = definition.implied_defaults if with_implied_defaults else {}
    return derive_prototype(replace(definition, prototype_settings=PrototypeSettings(), implied_defaults=implied))


def _lost_dtypes(
    old: Prototype, new: Prototype, old_plain: Prototype, new_plain: Prototype
) -> Iterator[tuple[str, list[str]]]:
    """For each tensor, the dtypes that the prototype loses, other than those that the def loses too."""
    for side in SIDES:
        plain_pairs = counterparts(old_plain.side(side), new_plain.side(side))
        described = {after.name: _lost(before, after) for before, after in plain_pairs}
        for before, after in counterparts(old.side(side), new.side(side)):
            if dtypes := [dtype for dtype in _lost(before, after) if dtype not in described.get(after.name, ())]:
                yield after.name, dtypes


def _lost(old: ProtoTensor, new: ProtoTensor) -> tuple[str, ...]:
    return new.type.missing(old.type.dtypes) if old.type and new.type else ()


def _changes(old: Prototype, new: Prototype) -> Iterator[Delta]:
    old_ties, new_ties = _ties(old), _ties(new)
    new_name_of = {tensors: tie for tie, tensors in new_ties.items()}
    renamed_ties = {tie: new_name_of[tensors] for tie, tensors in old_ties.items() if tensors in new_name_of}
    for side in SIDES:
        yield from list_changes(side.noun, old.side(side), new.side(side))
        for before, after in counterparts(old.side(side), new.side(side)):
            yield from param_type_change(side.noun, before, after)
            if before.tie != after.tie:
                # A tie limits an input's dtype and infers an output's, so any change to one can break a graph.
                change = f"now tied to {after.tie}" if after.tie else f"no longer tied to {before.tie}"
                only_renamed = before.tie in renamed_ties and renamed_ties[before.tie] == after.tie
                yield Delta("prototype", f"{side.noun} {after.name} is {change}", breaking=not only_renamed)
    yield from list_changes("attribute", old.attrs, new.attrs)
    for old_attr, new_attr in counterparts(old.attrs, new.attrs):
        yield from _attr_changes(old_attr, new_attr)


def _ties(prototype: Prototype) -> dict[str, tuple[str, ...]]:
    """The names of the tensors that share each tie."""
    names: dict[str, list[str]] = {}
    for tensor in prototype.inputs + prototype.outputs:
        if tensor.tie:
            names.setdefault(tensor.tie, []).append(tensor.name)
    return {tie: tuple(tied) for tie, tied in names.items()}


def _attr_changes(old: ProtoAttr, new: ProtoAttr) -> Iterator[Delta]:
    subject = f"attribute {new.name}"
    if old.type != new.type:
        message = f"type of {subject} changed from {old.type or 'another type'} to {new.type or 'another type'}"
        yield Delta("prototype", message, breaking=True)
    elif old.optional != new.optional:
        yield Delta("prototype", f"{subject} is now {'optional' if new.optional else 'required'}", not new.optional)
    elif old.default is not None and new.default is not None and repr(old.default) != repr(new.default):
        message = f"default of {new.name} changed from {value_text(old.default)} to {value_text(new.default)}"
        yield Delta("prototype", message, breaking=True)
