"""From what a chip's patch means to the overrides that make CANN register it.

An override is no patch: it resets most of the tensor and keeps the rest, and followers do not see it.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from opgen.model.op import SIDES, Side, Tensor, Tensors
from opgen.model.resolve import KEPT_BY_OVERRIDES, Followed, follow
from opgen.model.vocabulary import WORDS

Inexpressible = Callable[[Side, str, str, str], None]  # told the tensor, the key, and why CANN cannot do it


def overrides(own: Tensors, wanted: Tensors, inexpressible: Inexpressible) -> Tensors:
    before, after = follow(own), follow(wanted)
    changed: dict[Side, list[Tensor]] = {side: [] for side in SIDES}
    for side, tensor in wanted.tensors():
        old = own.find(side, tensor.name)
        if old is None:
            changed[side].append(tensor)
            continue
        stale = _check_tracking(side, tensor.name, before, after, inexpressible)
        if tensor != old or stale:
            was, new = (view.tensors.find(side, tensor.name) or tensor for view in (before, after))
            # A `follow` that only the patch states stays in, for the rules to refuse.
            inherited = (tensor.follow, tensor.follow_type) == (old.follow, old.follow_type)
            new = replace(new, follow=None, follow_type="all") if inherited else tensor
            changed[side].append(_in_full(side, was, new, inexpressible))
    return Tensors(inputs=tuple(changed["inputs"]), outputs=tuple(changed["outputs"]))


def _check_tracking(side: Side, name: str, before: Followed, after: Followed, inexpressible: Inexpressible) -> bool:
    """Whether a follower is left with the lists of the op. One that follows a `*_list` keeps up by itself."""
    was, new = before.tensors.find(side, name), after.tensors.find(side, name)
    assert was and new
    stale = False
    for kind in WORDS:
        leader = after.tensors.find("inputs", after.tracking.get((side, name, kind)))
        if (side, name, kind) in before.tracking:
            if not new.follows(kind):
                inexpressible(side, name, kind, f"it follows a {kind}_list, and CANN copies that on every chip")
        elif leader and len(getattr(leader, f"{kind}_list")) > 1:
            inexpressible(side, name, "follow", f"it follows '{leader.name}', which has a {kind}_list only here")
        elif new.follows(kind):
            stale |= getattr(new, kind) != getattr(was, kind)
    return stale


def _in_full(side: Side, old: Tensor, new: Tensor, inexpressible: Inexpressible) -> Tensor:
    changes: dict[str, Any] = {}
    for key in KEPT_BY_OVERRIDES:
        if getattr(old, key) is not None and getattr(new, key) is None:
            if key == "unknown_shape_format":
                changes[key] = ()
            else:
                inexpressible(side, new.name, key, f"CANN keeps the op's {key} on every chip")
        elif key.endswith("_for_bin_query") and getattr(new, key) == getattr(old, key):
            changes[key] = None  # CANN keeps it unasked, and would check its length if it were given again
    if (old.format or old.format_list) and not (new.format or new.format_list or new.always_nd or new.follow):
        changes["format_list"] = ("ND",)  # CANN assumes ND only where no format was ever set
    return replace(new, **changes)
