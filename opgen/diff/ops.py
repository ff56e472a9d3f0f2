"""All the changes between two versions of one op."""

import ast
import warnings
from collections.abc import Iterator, Mapping

from opgen.base.words import listing
from opgen.diff.change import Change, Delta
from opgen.diff.parameters import attr_changes, setting_changes, tensor_changes
from opgen.diff.signatures import signature_changes
from opgen.model.definition import Definition
from opgen.model.op import Tensor, Tensors
from opgen.model.registration import cpu_config, op_settings
from opgen.model.resolve import as_sets
from opgen.model.terms import SIDES
from opgen.model.vocabulary import CPU_SETTINGS


def compare(old: Definition, new: Definition) -> list[Change]:
    """What breaks comes first. What holds on several chips is said once."""
    before, after = _views(old), _views(new)
    common = [soc for soc in after if soc in before]
    places: dict[Delta, list[str]] = {delta: [] for delta in _whole_op(old, new)}
    for soc in before | after:
        for delta in _one_chip(soc, old, new, before, after):
            places.setdefault(delta, []).append(soc)
    if not common:
        places |= {delta: [] for delta in _tensors(_as_called(old), _as_called(new))}
    changes = []
    for delta, socs in places.items():
        everywhere = delta.kind in ("input", "output") and socs == [soc for soc in before if soc in common]
        changes.append(Change(new.op.type, new.path, delta, () if everywhere else tuple(filter(None, socs))))
    return sorted(changes, key=lambda change: not change.delta.breaking)


def _views(definition: Definition) -> dict[str, Tensors]:
    """The tensors on each chip and CPU engine, or under "" for an op that names neither."""
    op = definition.op
    views: dict[str, Tensors] = dict(definition.tables)
    views |= {engine: as_sets(op) for engine in CPU_SETTINGS if cpu_config(op, engine)}
    return views or {"": as_sets(op)}


def _as_called(definition: Definition) -> Tensors:
    inputs, outputs = (
        tuple(Tensor(p.name, p.param_type) for p in definition.ports if p.side == side) for side in SIDES
    )
    return Tensors(inputs=inputs, outputs=outputs)


def _tensors(old: Tensors, new: Tensors) -> Iterator[Delta]:
    for side in SIDES:
        yield from tensor_changes(side, old.side(side), new.side(side))


def _one_chip(
    soc: str, old: Definition, new: Definition, before: Mapping[str, Tensors], after: Mapping[str, Tensors]
) -> Iterator[Delta]:
    if soc in before and soc in after:
        yield from _tensors(before[soc], after[soc])
        yield from signature_changes(before[soc], after[soc])
        configs = (cpu_config(d.op, soc) if soc in CPU_SETTINGS else d.op.socs[soc].config for d in (old, new) if soc)
        yield from (Delta("config", message) for _, message in (setting_changes(*configs) if soc else ()))
    elif soc:
        noun = "engine" if soc in CPU_SETTINGS else "chip"
        yield Delta(noun, f"{noun} {'added' if soc in after else 'removed'}", soc in before)


def _whole_op(old: Definition, new: Definition) -> Iterator[Delta]:
    if old.op.type != new.op.type:
        yield Delta("op", f"op renamed from {old.op.type}", True)
    yield from attr_changes(old, new)
    yield from (Delta("setting", message) for _, message in setting_changes(op_settings(old.op), op_settings(new.op)))
    if old.op.comments != new.op.comments:
        yield Delta("setting", "the op's comments changed")
    if old.is_spec and new.is_spec:
        yield from _beyond_the_def(old, new)


def _beyond_the_def(old: Definition, new: Definition) -> Iterator[Delta]:
    """What only specs state, so that a def has nothing to set against it."""
    was, now = (_kernel(each.extras.reference) for each in (old, new))
    if was != now:
        yield Delta("kernel", f"reference kernel {'changed' if was and now else 'added' if now else 'removed'}")
    for _, message in setting_changes(old.extras.binds, new.extras.binds):
        yield Delta("kernel", f"outputs typed by {message}")
    yield from (Delta("setting", f"support check of {text}") for _, text in setting_changes(_bounds(old), _bounds(new)))
    if _code(old) != _code(new):
        yield Delta("setting", "C++ code changed")
    for verb, ours, theirs in (("removed", old, new), ("added", new, old)):
        for port in theirs.ports:
            known = port.dtypes + theirs.extras.proto_dtypes.get((port.side, port.name), ())
            if extra := [d for d in ours.extras.proto_dtypes.get((port.side, port.name), ()) if d not in known]:
                yield Delta("prototype", f"{listing(extra)} {verb} for {port.name} in the prototype", ours is old)


def _kernel(body: str | None) -> str | None:
    """A body without its comments and layout."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return body and ast.dump(ast.parse(body))


def _bounds(definition: Definition) -> dict[str, str]:
    def end(value: float | str | None, otherwise: str) -> str:
        return otherwise if value is None else str(definition.style.constants.get(str(value), value))

    return {bound.attr: f"[{end(bound.min, '-inf')}, {end(bound.max, 'inf')}]" for bound in definition.style.bounds}


def _code(definition: Definition) -> object:
    style = definition.style
    return dict(style.callbacks), f"{style.preamble} {style.epilogue}".split()
