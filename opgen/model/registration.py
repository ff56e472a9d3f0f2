"""An op's registration as JSON data. Two defs mean the same when their registrations are equal."""

import math
from typing import Any

from opgen.base.widths import short_float32
from opgen.model.definition import Definition
from opgen.model.op import SIDES, Attr, Op, Tensor, Tensors, Value
from opgen.model.vocabulary import CPU_SETTINGS, TENSOR_LISTS, TENSOR_SWITCHES

Json = dict[str, Any]


def registration(definition: Definition) -> Json:
    op = definition.op
    socs = {soc: {"config": dict(op.socs[soc].config), **_sides(table)} for soc, table in definition.tables.items()}
    cpus = _set({engine: cpu_config(op, engine) for engine in CPU_SETTINGS})
    return {
        "op": op.type,
        **_sides(op),
        "attrs": list(map(_attr, op.attrs)),
        "socs": socs,
        **cpus,
        **op_settings(op),
    }


def op_settings(op: Op) -> Json:
    """What is set on the op as a whole."""
    return _set({
        "callbacks": sorted(op.callbacks),
        "hccl_groups": list(op.hccl_groups),
        "hccl_server_types": dict(op.hccl_server_types),
        "format_match_mode": op.format_match_mode,
        "enable_fall_back": op.enable_fall_back,
        "launch_with_zero_ele_output_tensors": op.launch_with_zero_ele_output_tensors,
    })  # fmt: skip


def cpu_config(op: Op, engine: str) -> dict[str, str]:
    """All of a CPU engine's keys, or none where the op leaves them as they are."""
    defaults = {setting.key: str(setting.default) for setting in CPU_SETTINGS[engine].values()}
    config = defaults | dict(op.cpus.get(engine, {}))
    return config if config != defaults else {}


def json_value(value: Value) -> Any:
    """A value as CANN holds it, with floats in 32 bits and text for those that JSON lacks."""
    if isinstance(value, tuple):
        return [json_value(item) for item in value]
    if isinstance(value, float):
        return short_float32(value) if math.isfinite(value) else str(value)
    return value


def tensor_json(tensor: Tensor) -> Json:
    lists = _set({key: list(getattr(tensor, key) or ()) for key in TENSOR_LISTS})
    return {"name": tensor.name, "param_type": tensor.param_type, **lists, **tensor_settings(tensor)}


def tensor_settings(tensor: Tensor) -> Json:
    """What is set on a tensor besides its kind and its lists, under the keys that a spec uses."""
    settings = _set({
        "follow": tensor.follow,
        "follow_type": tensor.follow_type != "all" and tensor.follow_type,
        "value_depend": tensor.value_depend,
        "depend_scope": tensor.depend_scope != "all" and tensor.depend_scope,
        **{key: getattr(tensor, key) for key in TENSOR_SWITCHES},
        "to": tensor.to,
        "version": tensor.version,
        "comment": tensor.comment,
    })  # fmt: skip
    if isinstance(tensor.init_value, tuple):
        settings["init_value"] = [{"type": item.type, "value": json_value(item.value)} for item in tensor.init_value]
    elif tensor.init_value is not None:
        settings["init_value"] = tensor.init_value
    return settings


def _sides(tensors: Tensors) -> Json:
    return {side: [tensor_json(tensor) for tensor in tensors.side(side)] for side in SIDES}


def _attr(attr: Attr) -> Json:
    return {
        "name": attr.name,
        "type": attr.registered_type,
        "optional": attr.optional,
        "default": json_value(attr.registered(attr.default_or_zero)),
        **_set({"version": attr.version, "comment": attr.comment}),
    }


def _set(data: Json) -> Json:
    return {key: value for key, value in data.items() if value}
