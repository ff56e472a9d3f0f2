"""How a tensor's keys combine: `defaults`, under the tensor's own, under a chip's patch, then "if left out"."""

from collections.abc import Mapping
from typing import Any

from opgen.model.op import Side

Stated = Mapping[str, Any]

_RIVALS = {"dtype": "dtype_list", "dtype_list": "dtype", "format": "format_list", "format_list": "format"}
_SUPPLIED = {"all": tuple(_RIVALS), "dtype": ("dtype", "dtype_list"), "format": ("format", "format_list"), "shape": ()}


def layer(under: Stated, over: Stated) -> Stated:
    """Keys on top of others. A key displaces its rivals from below, and `null` displaces nothing but itself."""
    if not under or not over:
        return under or over
    merged = {**under, **over}
    called = [key for key, value in over.items() if value is not None]
    displaced = [_RIVALS[key] for key in called if key in _RIVALS]
    supplied = _supplied(merged)
    if "follow" in called:
        displaced += supplied
    elif any(key in supplied for key in called):
        displaced += ["follow", "follow_type"]
    return {key: value for key, value in merged.items() if key in over or key not in displaced}


def with_defaults(defaults: Stated, side: Side, stated: Stated) -> Stated:
    if side == "outputs" and "auto_contiguous" in defaults:
        defaults = {key: value for key, value in defaults.items() if key != "auto_contiguous"}
    return layer(defaults, stated)


def calls(stated: Stated, *, cpu_only: bool, crossed: bool) -> dict[str, Any]:
    """The keys that make a call, with those that are left out filled in. `crossed`: some `*_list` is several long."""
    keys = dict(stated)
    if not cpu_only and keys.get("format_list") is None and "format" not in _supplied(keys):
        keys.setdefault("format", "ND")
    if not crossed:
        keys.setdefault("unknown_shape_format", keys.get("format"))
    return {key: value for key, value in keys.items() if value is not None and value is not False}


def _supplied(keys: Stated) -> tuple[str, ...]:
    """The keys that a tensor gets from the input that it follows."""
    return _SUPPLIED[(keys.get("follow_type") or "all").lower()] if keys.get("follow") is not None else ()
