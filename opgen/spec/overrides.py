"""From the tensors that a chip should have to the overrides that make CANN register them.

CANN's override is not a patch. It resets most of the tensor and keeps the rest, and followers do not see it.
"""

from dataclasses import replace
from typing import NamedTuple

from opgen.model.op import Tensor, Tensors
from opgen.model.resolve import LISTS_KEPT_BY_OVERRIDES, ListId, follow
from opgen.model.terms import SIDES, WORD_KINDS, FollowType, ListKey, Side

_STATE_THE_LISTS = "set this tensor's dtypes and formats instead of using 'follow'"


class Impossible(NamedTuple):
    """A change that no override can make."""

    side: Side
    tensor: str
    key: str
    reason: str
    hint: str


class Overrides:
    """`tensors` are the overrides that turn `own` into `wanted`, except for the `impossible` changes."""

    def __init__(self, own: Tensors, wanted: Tensors) -> None:
        self.impossible: list[Impossible] = []
        self._before, self._after = follow(own), follow(wanted)
        changed: dict[Side, list[Tensor]] = {side: [] for side in SIDES}
        for side, tensor in wanted.tensors():
            old = own.find(side, tensor.name)
            if old is None:
                changed[side].append(tensor)
            elif self._is_stale_follower(side, tensor.name) or tensor != old:
                changed[side].append(self._override(side, old, tensor))
        self.tensors = Tensors(inputs=tuple(changed[Side.INPUTS]), outputs=tuple(changed[Side.OUTPUTS]))

    def _followed(self, side: Side, name: str) -> tuple[Tensor, Tensor]:
        """A tensor of the op and of the chip, with `follow` resolved."""
        before, after = self._before.tensors.find(side, name), self._after.tensors.find(side, name)
        assert before and after
        return before, after

    def _is_stale_follower(self, side: Side, name: str) -> bool:
        """Whether a follower would keep the op's lists. One that follows a crossed list is updated by CANN."""
        before, after = self._followed(side, name)
        is_stale = False
        for kind in WORD_KINDS:
            list_id = ListId(side, name, kind)
            leader = self._after.tensors.find(Side.INPUTS, self._after.tracking.get(list_id))
            if list_id in self._before.tracking:
                if not after.follows(kind):
                    reason = f"it follows a {kind}_list, and CANN copies that on every chip"
                    self.impossible.append(Impossible(side, name, kind, reason, _STATE_THE_LISTS))
            elif leader and len(leader.crossed(kind) or ()) > 1:
                reason = f"it follows '{leader.name}', which has a {kind}_list only on this chip"
                self.impossible.append(Impossible(side, name, "follow", reason, _STATE_THE_LISTS))
            elif after.follows(kind) and after.zipped(kind) != before.zipped(kind):
                is_stale = True
        return is_stale

    def _override(self, side: Side, own: Tensor, wanted: Tensor) -> Tensor:
        before, after = self._followed(side, own.name)
        # A `follow` that only the chip states stays in, so that the rules refuse it.
        if (wanted.follow, wanted.follow_type) == (own.follow, own.follow_type):
            wanted = replace(after, follow=None, follow_type=FollowType.ALL)

        if before.value_depend and not wanted.value_depend:
            self._cannot_remove(side, own.name, "value_depend")
        old_lists, new_lists = before.lists, wanted.lists
        for key in filter(old_lists.__contains__, LISTS_KEPT_BY_OVERRIDES):
            if key is ListKey.UNKNOWN_SHAPE_FORMAT:
                wanted = wanted.with_list(key, new_lists.get(key, ()))  # an empty list clears it
            elif key not in new_lists:
                self._cannot_remove(side, own.name, key)
            elif new_lists[key] == old_lists[key]:
                wanted = wanted.with_list(key, None)  # CANN keeps it, and would check its length if it were repeated

        had_formats = before.format or before.format_list
        if had_formats and not (wanted.format or wanted.format_list or wanted.always_nd or wanted.follow):
            wanted = replace(wanted, format_list=("ND",))  # CANN assumes ND only if no format was ever set
        return wanted

    def _cannot_remove(self, side: Side, name: str, key: str) -> None:
        hint = f"remove '{key}' from the op's own tensor, and set it on the chips that need it"
        self.impossible.append(Impossible(side, name, key, f"CANN keeps the op's {key} on every chip", hint))
