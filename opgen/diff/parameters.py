"""Changes to what a caller passes: inputs, outputs and attributes."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from opgen.base.words import listing, value_text
from opgen.diff.change import Delta
from opgen.model.definition import Definition
from opgen.model.op import Attr, Tensor
from opgen.model.registration import json_value, tensor_settings
from opgen.model.terms import Side


def counterparts(old: Sequence[str], new: Sequence[str]) -> dict[str, str]:
    """Each old name's new one. A name that gives way to another in the same place was renamed."""
    renamed = {a: b for a, b in zip(old, new, strict=False) if a not in new and b not in old}
    return {name: renamed.get(name, name) for name in old if name in new or name in renamed}


def _names(noun: str, old: Sequence[str], new: Mapping[str, bool]) -> Iterator[Delta]:
    """`new` says which are optional. Callers go by position as well as by name."""
    pairs = counterparts(old, list(new))
    kept = list(pairs.values())
    for name in old:
        if name not in pairs:
            yield Delta(noun, f"{noun} {name} removed", True)
        elif pairs[name] != name:
            yield Delta(noun, f"{noun} {name} renamed to {pairs[name]}", True)
    if kept != (order := [name for name in new if name in kept]):
        yield Delta(noun, f"{noun}s reordered from {listing(kept)} to {listing(order)}", True)
    for index, (name, optional) in enumerate(new.items()):
        if name not in kept:
            moved = next((later for later in list(new)[index:] if later in kept), None)
            message = f"{'optional' if optional else 'required'} {noun} {name} added"
            yield Delta(noun, f"{message} before {moved}" if moved else message, bool(moved) or not optional)


def tensor_changes(side: Side, old: Sequence[Tensor], new: Sequence[Tensor]) -> Iterator[Delta]:
    noun = side.noun
    before, after = ({tensor.name: tensor for tensor in tensors} for tensors in (old, new))
    yield from _names(noun, list(before), {t.name: t.param_type not in ("required", "dynamic") for t in new})
    for name, its in counterparts(list(before), list(after)).items():
        was, now = before[name], after[its]
        if was.param_type != now.param_type:
            eased = (was.param_type, now.param_type) == ("required", "optional")
            yield Delta(noun, f"{noun} {its} is now {now.param_type}, not {was.param_type}", not eased)
        retyped = any(switch.startswith("scalar") for switch in was.switches ^ now.switches)
        for key, message in setting_changes(_settings(was), _settings(now)):
            yield Delta(noun, f"{noun} {its}: {message}", retyped and key.startswith("scalar"))


def _settings(tensor: Tensor) -> dict[str, Any]:
    settings = tensor_settings(tensor)
    if isinstance(values := settings.get("init_value"), list):  # one for each signature would change along with them
        settings["init_value"] = sorted({f"{item['type']} {item['value']}" for item in values})
    return settings


def setting_changes(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Each key that differs, with a sentence about it."""

    def text(value: Any) -> str:
        return value if isinstance(value, str) and value else value_text(value)

    for key in {**old, **new}:
        if key not in new:
            yield key, f"{key} unset (was {text(old[key])})"
        elif key not in old:
            yield key, f"{key} set to {text(new[key])}"
        elif old[key] != new[key]:
            yield key, f"{key} changed from {text(old[key])} to {text(new[key])}"


def attr_changes(old: Definition, new: Definition) -> Iterator[Delta]:
    before, after = ({attr.name: attr for attr in each.op.attrs} for each in (old, new))
    yield from _names("attribute", list(before), {name: attr.optional for name, attr in after.items()})
    for name, its in counterparts(list(before), list(after)).items():
        was, now = before[name], after[its]
        subject = f"attribute {its}"
        if was.type.registered != now.type.registered:
            yield Delta("attribute", f"{subject} retyped from {was.type} to {now.type}", True)
        elif was.optional != now.optional:
            yield Delta("attribute", f"{subject} is now {'optional' if now.optional else 'required'}", was.optional)
        elif change := _default_change(old, was, new, now):
            ignored = "" if now.optional else ", which CANN ignores since it is required"
            yield Delta("default", f"default of {its} changed from {change}{ignored}", now.optional)
        notes = ({k: v for k, v in (("version", a.version), ("comment", a.comment)) if v} for a in (was, now))
        yield from (Delta("attribute", f"{subject}: {message}") for _, message in setting_changes(*notes))


def _default_change(old: Definition, was: Attr, new: Definition, now: Attr) -> str | None:
    pairs = [(was.default_or_zero, now.default_or_zero)]
    if old.is_spec and new.is_spec:  # a def has no way to state an implied default
        pairs.insert(0, (old.default_of(was.name), new.default_of(now.name)))
    for before, after in pairs:
        if json_value(was.registered(before)) != json_value(now.registered(after)):
            return " to ".join(str(v) if a.type == "dtype" else value_text(v) for a, v in ((was, before), (now, after)))
    return None
