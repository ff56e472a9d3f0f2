"""How a tensor's keys combine: a chip's keys override the tensor's own, which override `defaults`."""

from collections.abc import Mapping

from opgen.model.terms import FollowType, Side

TensorKeys = Mapping[str, object]

_EXCLUDES = {"dtype": "dtype_list", "dtype_list": "dtype", "format": "format_list", "format_list": "format"}
_SUPPLIED_BY_FOLLOW = {
    FollowType.ALL: ("dtype", "dtype_list", "format", "format_list"),
    FollowType.DTYPE: ("dtype", "dtype_list"),
    FollowType.FORMAT: ("format", "format_list"),
    FollowType.SHAPE: (),
}
_MAY_BE_EXCLUDED = {*_EXCLUDES, "follow", "follow_type"}


def layer(lower: TensorKeys, upper: TensorKeys) -> TensorKeys:
    """Put keys on top of others.

    Some keys exclude each other: `dtype` and `dtype_list`, `format` and `format_list`, and `follow` and the keys that
    it supplies. Setting one removes the other from the lower layer. `null` removes only its own key.
    """
    merged = {**lower, **upper}
    if _MAY_BE_EXCLUDED.isdisjoint(lower):
        return merged
    set_keys = [key for key, value in upper.items() if value is not None]
    excluded = [_EXCLUDES[key] for key in set_keys if key in _EXCLUDES]
    supplied = _supplied_by_follow(merged)
    if "follow" in set_keys:
        excluded += supplied
    elif any(key in supplied for key in set_keys):
        excluded += ["follow", "follow_type"]
    return {key: value for key, value in merged.items() if key in upper or key not in excluded}


def with_defaults(defaults: TensorKeys, side: Side, keys: TensorKeys) -> TensorKeys:
    if side is Side.OUTPUTS and "auto_contiguous" in defaults:
        defaults = {key: value for key, value in defaults.items() if key != "auto_contiguous"}
    return layer(defaults, keys)


def effective(keys: TensorKeys, *, cpu_only: bool, crossed: bool) -> dict[str, object]:
    """The keys that become a call in the def, including the implied ones.

    `crossed` says whether any `dtype_list` or `format_list` of the op has several entries.
    """
    result = dict(keys)
    if not cpu_only and result.get("format_list") is None and "format" not in _supplied_by_follow(result):
        result.setdefault("format", "ND")
    if not crossed:
        result.setdefault("unknown_shape_format", result.get("format"))
    return {key: value for key, value in result.items() if value is not None and value is not False}


def _supplied_by_follow(keys: TensorKeys) -> tuple[str, ...]:
    if keys.get("follow") is None:
        return ()
    return _SUPPLIED_BY_FOLLOW[FollowType.of(str(keys.get("follow_type") or "all"))]
