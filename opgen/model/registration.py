"""An op's registration as JSON data. Two defs mean the same when their registrations are equal."""

import math
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from opgen.base.widths import short_float32
from opgen.model.definition import Definition
from opgen.model.op import Attr, Op, Tensor, Tensors, Value
from opgen.model.terms import SIDES, CpuEngine, DependScope, FollowType
from opgen.model.vocabulary import CPU_SETTINGS

JsonValue: TypeAlias = bool | int | float | str | Sequence["JsonValue"] | Mapping[str, "JsonValue"] | None
Json: TypeAlias = dict[str, JsonValue]


def registration(definition: Definition) -> Json:
    op = definition.op
    socs = {soc: {"config": dict(op.socs[soc].config), **_sides(table)} for soc, table in definition.tables.items()}
    return {
        "op": op.type,
        **_sides(op),
        "attrs": [_attr(attr) for attr in op.attrs],
        "socs": socs,
        **_without_empty({engine: cpu_config(op, engine) for engine in CPU_SETTINGS}),
        **op_settings(op),
    }


def op_settings(op: Op) -> Json:
    """What is set on the op as a whole."""
    settings: Json = {
        "callbacks": sorted(op.callbacks),
        "hccl_groups": list(op.hccl_groups),
        "hccl_server_types": dict(op.hccl_server_types),
        "format_match_mode": op.format_match_mode,
        "enable_fall_back": op.enable_fall_back,
        "launch_with_zero_ele_output_tensors": op.launch_with_zero_ele_output_tensors,
    }
    return _without_empty(settings)


def cpu_config(op: Op, engine: CpuEngine) -> dict[str, str]:
    """All the config keys of a CPU engine, or none if the op changes none of them."""
    defaults = {setting.key: str(setting.default) for setting in CPU_SETTINGS[engine].values()}
    config = defaults | dict(op.cpus.get(engine, {}))
    return config if config != defaults else {}


def json_value(value: Value) -> JsonValue:
    """A value as CANN stores it. Floats have 32 bits, and infinity and NaN, which JSON lacks, are text."""
    if isinstance(value, tuple):
        return [json_value(item) for item in value]
    if isinstance(value, float):
        return short_float32(value) if math.isfinite(value) else str(value)
    return value


def tensor_json(tensor: Tensor) -> Json:
    lists = {key.value: list(words) for key, words in tensor.lists.items() if words}
    return {"name": tensor.name, "param_type": tensor.param_type.value, **lists, **tensor_settings(tensor)}


def tensor_settings(tensor: Tensor) -> Json:
    """What is set on a tensor besides its parameter type and its lists, under the keys that a spec uses."""
    settings: Json = {"follow": tensor.follow}
    if tensor.follow_type is not FollowType.ALL:
        settings["follow_type"] = tensor.follow_type.value
    if tensor.value_depend:
        settings["value_depend"] = tensor.value_depend.value
    if tensor.depend_scope is not DependScope.ALL:
        settings["depend_scope"] = tensor.depend_scope.value
    for switch in tensor.switched_on:
        settings[switch.value] = True
    settings = _without_empty({**settings, "to": tensor.to, "version": tensor.version, "comment": tensor.comment})
    if isinstance(tensor.init_value, tuple):
        settings["init_value"] = [{"type": item.type, "value": json_value(item.value)} for item in tensor.init_value]
    elif tensor.init_value is not None:
        settings["init_value"] = tensor.init_value
    return settings


def _sides(tensors: Tensors) -> Json:
    return {side.value: [tensor_json(tensor) for tensor in tensors.side(side)] for side in SIDES}


def _attr(attr: Attr) -> Json:
    return {
        "name": attr.name,
        "type": attr.type.registered.value,
        "optional": attr.optional,
        "default": json_value(attr.registered(attr.default_or_zero)),
        **_without_empty({"version": attr.version, "comment": attr.comment}),
    }


def _without_empty(data: Json) -> Json:
    return {key: value for key, value in data.items() if value}


def meaning(definition: Definition) -> dict[str, object]:
    """What must be equal for one def to replace another: the registration, and the parts that it leaves out."""
    lists = {}
    for soc, table in definition.tables.items():
        if not table.signatures():
            lists[soc] = [tensor_json(tensor) for _, tensor in table.uncrossed.tensors()]
    return {
        **registration(definition),
        "engines": sorted(definition.op.cpus),  # also those with only default settings
        "functions": dict(definition.style.callbacks),
        "comments": definition.op.comments,
        "lists": lists,
    }
