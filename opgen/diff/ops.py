"""All the changes between two versions of one op."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from opgen.diff.aclnn import aclnn_changes
from opgen.diff.change import Change, Delta
from opgen.diff.parameters import attr_changes, setting_changes, tensor_changes
from opgen.diff.prototypes import prototype_changes
from opgen.diff.signatures import signature_changes
from opgen.diff.spec_only import spec_only_changes
from opgen.model.definition import Definition
from opgen.model.op import Tensor, Tensors
from opgen.model.registration import op_settings
from opgen.model.resolve import as_sets
from opgen.model.terms import AttrType, Side
from opgen.model.vocabulary import CPU_SETTINGS

_UNNAMED = ""  # the target of an op that names no chip and no CPU engine


class _Target(NamedTuple):
    """What an op is on one chip or CPU engine."""

    tensors: Tensors
    config: Mapping[str, str]


def compare(old: Definition, new: Definition) -> list[Change]:
    """Breaking changes come first. A change that applies to several chips is listed once."""
    before, after = _targets(old), _targets(new)
    if _UNNAMED in before and not new.op.socs:  # a first CPU engine must not hide the changes to the dtypes
        after[_UNNAMED] = _Target(as_sets(new.op), {})
    common = [name for name in before if name in after]
    targets_by_delta: dict[Delta, list[str]] = {delta: [] for delta in _whole_op_changes(old, new)}
    for name in before | after:
        for delta in _target_changes(name, before.get(name), after.get(name)):
            targets_by_delta.setdefault(delta, []).append(name)
    if not common:
        for delta in tensor_changes(_parameters(old), _parameters(new)):
            targets_by_delta[delta] = []

    changes = []
    for delta, names in targets_by_delta.items():
        applies_everywhere = delta.kind in ("input", "output") and names == common
        socs = () if applies_everywhere else tuple(name for name in names if name != _UNNAMED)
        changes.append(Change(new.op.type, new.path, delta, socs))
    return sorted(changes, key=lambda change: not change.delta.breaking)


def _targets(definition: Definition) -> dict[str, _Target]:
    op = definition.op
    targets = {soc: _Target(table, op.socs[soc].config) for soc, table in definition.tables.items()}
    for engine, config in op.cpus.items():
        defaults = {setting.key: str(setting.default) for setting in CPU_SETTINGS[engine].values()}
        targets[engine] = _Target(as_sets(op), defaults | dict(config))
    return targets or {_UNNAMED: _Target(as_sets(op), {})}


def _parameters(definition: Definition) -> Tensors:
    """The tensors with only their names and parameter types."""

    def of(side: Side) -> tuple[Tensor, ...]:
        return tuple(Tensor(port.name, port.param_type) for port in definition.ports_of(side))

    return Tensors(inputs=of(Side.INPUTS), outputs=of(Side.OUTPUTS))


def _target_changes(name: str, old: _Target | None, new: _Target | None) -> Iterator[Delta]:
    if old and new:
        if (old.tensors.inputs, old.tensors.outputs) != (new.tensors.inputs, new.tensors.outputs):
            yield from tensor_changes(old.tensors, new.tensors)
            yield from signature_changes(old.tensors, new.tensors)
        for message in setting_changes(old.config, new.config).values():
            yield Delta("config", message)
    elif name != _UNNAMED:
        noun = "engine" if name in CPU_SETTINGS else "chip"
        yield Delta(noun, f"{noun} added") if new else Delta(noun, f"{noun} removed", breaking=True)


def _whole_op_changes(old: Definition, new: Definition) -> Iterator[Delta]:
    if old.op.type != new.op.type:
        yield Delta("op", f"op renamed from {old.op.type}", breaking=True)
    yield from attr_changes(old, new)
    yield from _renumbered_dtypes(old, new)
    for message in setting_changes(op_settings(old.op), op_settings(new.op)).values():
        yield Delta("setting", message)
    if old.op.comments != new.op.comments:
        yield Delta("setting", "the op's comments changed")
    if old.is_spec and new.is_spec:
        yield from spec_only_changes(old, new)
    yield from prototype_changes(old, new)
    yield from aclnn_changes(old, new)


def _renumbered_dtypes(old: Definition, new: Definition) -> Iterator[Delta]:
    """A project gives the numbers of the dtypes that it adds."""
    if not old.vocabulary.extra_dtypes:
        return
    used = {dtype for port in new.ports for dtype in port.dtypes}
    used.update(str(attr.default) for attr in new.op.attrs if attr.type is AttrType.DTYPE)
    for name, before in old.vocabulary.extra_dtypes:
        if name in used and (after := new.vocabulary.dtypes[name]) != before:
            yield Delta("setting", f"the number of {name} changed from {before} to {after}", breaking=True)
