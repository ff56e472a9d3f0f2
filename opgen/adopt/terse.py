"""The fewest keys that make a tensor come out as wanted. `layers` is the judge, so this knows none of its rules."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from opgen.model.terms import Side
from opgen.model.vocabulary import TENSOR_SWITCHES
from opgen.spec.layers import TensorKeys, effective, layer, with_defaults

Wanted = Mapping[tuple[Side, str], TensorKeys]  # the calls of each tensor, as a spec's keys

_UNSET: dict[str, Any] = dict.fromkeys(TENSOR_SWITCHES, False) | {"param_type": "required"}
_SHAREABLE = ("format", "format_list", "unknown_shape_format", "auto_contiguous", "ignore_contiguous")


@dataclass(frozen=True)
class Terse:
    cpu_only: bool
    crossed: bool
    defaults: TensorKeys = field(default_factory=dict)

    def keys(self, side: Side, wanted: TensorKeys, under: TensorKeys | None = None) -> dict[str, Any]:
        """What to state for a tensor, or in a chip's patch over the keys `under`."""
        under = under or {}

        def gives_wanted(stated: TensorKeys) -> bool:
            merged = with_defaults(self.defaults, side, layer(under, stated))
            made = effective(merged, cpu_only=self.cpu_only, crossed=self.crossed)
            return {key: value for key, value in made.items() if value != _UNSET.get(key)} == wanted

        others = dict.fromkeys(("format", "unknown_shape_format", *self.defaults, *under))
        stated = {**wanted, **{key: _UNSET.get(key) for key in others if key not in wanted}}
        if gives_wanted({}):
            return {}
        for key in reversed(list(stated)):
            if gives_wanted(rest := {other: value for other, value in stated.items() if other != key}):
                stated = rest
        return stated

    def all_keys(self, tensors: Wanted) -> dict[tuple[Side, str], dict[str, Any]]:
        return {(side, name): self.keys(side, wanted) for (side, name), wanted in tensors.items()}

    def with_best_defaults(self, tensors: Wanted) -> "Terse":
        """Move a key into `defaults` wherever that leaves fewer keys in all."""
        best, stated = self, list(self.all_keys(tensors).values())
        for key in _SHAREABLE:
            values = [keys[key] for keys in stated if key in keys]
            if len(values) > 1:
                usual = Counter(map(repr, values)).most_common(1)[0][0]
                value = next(value for value in values if repr(value) == usual)
                trial = Terse(self.cpu_only, self.crossed, {**best.defaults, key: value})
                fewer = list(trial.all_keys(tensors).values())
                if _size(fewer) + 1 < _size(stated):
                    best, stated = trial, fewer
        return best


def _size(tensors: Iterable[TensorKeys]) -> int:
    return sum(map(len, tensors))
