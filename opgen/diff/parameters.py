"""Changes to what a caller passes: inputs, outputs and attributes."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

from opgen.base.words import listing, value_text
from opgen.diff.change import Delta
from opgen.model.definition import Definition
from opgen.model.op import Attr, Tensor, Tensors, Value
from opgen.model.prototype import ProtoAttr, ProtoTensor
from opgen.model.registration import Json, json_value, tensor_settings
from opgen.model.terms import SIDES, AttrType, ParamType, Switch

_Parameter = TypeVar("_Parameter", Tensor, Attr, ProtoTensor, ProtoAttr)


def counterparts(old: Sequence[_Parameter], new: Sequence[_Parameter]) -> list[tuple[_Parameter, _Parameter]]:
    """Each old parameter with its new version. One whose position has a new name was renamed."""
    old_names = {parameter.name for parameter in old}
    new_by_name = {parameter.name: parameter for parameter in new}
    pairs = []
    for position, parameter in enumerate(old):
        if parameter.name in new_by_name:
            pairs.append((parameter, new_by_name[parameter.name]))
        elif position < len(new) and new[position].name not in old_names:
            pairs.append((parameter, new[position]))
    return pairs


def _is_optional(parameter: Tensor | Attr | ProtoTensor | ProtoAttr) -> bool:
    return parameter.optional if isinstance(parameter, Attr | ProtoAttr) else parameter.param_type.is_optional


def list_changes(noun: str, old: Sequence[_Parameter], new: Sequence[_Parameter]) -> Iterator[Delta]:
    """What was removed, renamed, moved or added. Callers pass parameters by position as well as by name."""
    new_names = {before.name: after.name for before, after in counterparts(old, new)}
    for parameter in old:
        name = parameter.name
        if name not in new_names:
            yield Delta(noun, f"{noun} {name} removed", breaking=True)
        elif new_names[name] != name:
            yield Delta(noun, f"{noun} {name} renamed to {new_names[name]}", breaking=True)

    old_order = list(new_names.values())
    kept = set(old_order)
    new_order = [parameter.name for parameter in new if parameter.name in kept]
    if old_order != new_order:
        yield Delta(noun, f"{noun}s reordered from {listing(old_order)} to {listing(new_order)}", breaking=True)

    kept_so_far = 0
    for parameter in new:
        if parameter.name in kept:
            kept_so_far += 1
            continue
        optional = _is_optional(parameter)
        message = f"{'optional' if optional else 'required'} {noun} {parameter.name} added"
        if kept_so_far < len(new_order):
            yield Delta(noun, f"{message} before {new_order[kept_so_far]}", breaking=True)
        else:
            yield Delta(noun, message, breaking=not optional)


def tensor_changes(old: Tensors, new: Tensors) -> Iterator[Delta]:
    for side in SIDES:
        noun = side.noun
        yield from list_changes(noun, old.side(side), new.side(side))
        for before, after in counterparts(old.side(side), new.side(side)):
            yield from param_type_change(noun, before, after)
            for key, message in setting_changes(_settings(before), _settings(after)).items():
                changes_aclnn_type = key in (Switch.SCALAR, Switch.SCALAR_LIST)
                yield Delta(noun, f"{noun} {after.name}: {message}", breaking=changes_aclnn_type)


def param_type_change(noun: str, old: Tensor | ProtoTensor, new: Tensor | ProtoTensor) -> Iterator[Delta]:
    if old.param_type != new.param_type:
        relaxed = old.param_type is ParamType.REQUIRED and new.param_type is ParamType.OPTIONAL
        yield Delta(noun, f"{noun} {new.name} is now {new.param_type}, not {old.param_type}", breaking=not relaxed)


def _settings(tensor: Tensor) -> Json:
    settings = tensor_settings(tensor)
    if isinstance(tensor.init_value, tuple):
        # A list with one value per signature changes with the signatures, so only the distinct values count.
        settings["init_value"] = sorted({f"{item.type} {json_value(item.value)}" for item in tensor.init_value})
    return settings


def setting_changes(old: Mapping[str, object], new: Mapping[str, object]) -> dict[str, str]:
    """A sentence for each key that differs."""
    changes = {}
    for key in {**old, **new}:
        if key not in new:
            changes[key] = f"{key} unset (was {_setting_text(old[key])})"
        elif key not in old:
            changes[key] = f"{key} set to {_setting_text(new[key])}"
        elif old[key] != new[key]:
            changes[key] = f"{key} changed from {_setting_text(old[key])} to {_setting_text(new[key])}"
    return changes


def _setting_text(value: object) -> str:
    return value if isinstance(value, str) and value else value_text(value)


def attr_changes(old: Definition, new: Definition) -> Iterator[Delta]:
    yield from list_changes("attribute", old.op.attrs, new.op.attrs)
    for before, after in counterparts(old.op.attrs, new.op.attrs):
        subject = f"attribute {after.name}"
        if before.type.registered != after.type.registered:
            yield Delta("attribute", f"type of {subject} changed from {before.type} to {after.type}", breaking=True)
        elif before.optional != after.optional:
            message = f"{subject} is now {'optional' if after.optional else 'required'}"
            yield Delta("attribute", message, breaking=not after.optional)
        elif change := _default_change(old, before, new, after):
            message = f"default of {after.name} changed from {change}"
            if not after.optional:
                message += ", which CANN ignores because it is required"
            yield Delta("default", message, breaking=after.optional)
        for message in setting_changes(_attr_settings(before), _attr_settings(after)).values():
            yield Delta("attribute", f"{subject}: {message}")


def _attr_settings(attr: Attr) -> Json:
    settings: Json = {"version": attr.version, "comment": attr.comment}
    return {key: value for key, value in settings.items() if value}


def _default_change(old: Definition, before: Attr, new: Definition, after: Attr) -> str | None:
    defaults = [(before.default_or_zero, after.default_or_zero)]
    if old.is_spec and new.is_spec:  # a def cannot state an implied default
        old_implied = old.implied_defaults.get(before.name, before.default_or_zero)
        new_implied = new.implied_defaults.get(after.name, after.default_or_zero)
        defaults.insert(0, (old_implied, new_implied))
    for old_value, new_value in defaults:
        if before.type is after.type is AttrType.DTYPE and old_value == new_value:
            continue  # a dtype that gets another number is reported by itself
        if json_value(before.registered(old_value)) != json_value(after.registered(new_value)):
            return f"{_default_text(before, old_value)} to {_default_text(after, new_value)}"
    return None


def _default_text(attr: Attr, value: Value) -> str:
    return str(value) if attr.type is AttrType.DTYPE else value_text(value)
