"""Find the fewest keys that give a tensor the settings it must have.

Each candidate is tried with the spec reader's own layering, so this module does not repeat its rules.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from opgen.model.grid import most_common
from opgen.model.terms import SWITCHES, Side
from opgen.spec.layers import TensorKeys, effective, layer, with_defaults

KeysByTensor = Mapping[tuple[Side, str], TensorKeys]

# The value that turns a key off. For any other key it is null.
_OFF: dict[str, object] = {"param_type": "required", **{switch.value: False for switch in SWITCHES}}
_CAN_BE_DEFAULTS = ("format", "format_list", "unknown_shape_format", "auto_contiguous", "ignore_contiguous")


@dataclass(frozen=True)
class KeyShortener:
    cpu_only: bool
    crossed: bool  # whether any `dtype_list` or `format_list` has several entries
    defaults: TensorKeys = field(default_factory=dict)

    def shorten(self, side: Side, settings: TensorKeys, inherited: TensorKeys | None = None) -> TensorKeys:
        """The keys to write for a tensor. For a chip's tensor, `inherited` has the keys of the op's own."""
        inherited = inherited or {}

        def is_enough(keys: TensorKeys) -> bool:
            merged = with_defaults(self.defaults, side, layer(inherited, keys))
            result = effective(merged, cpu_only=self.cpu_only, crossed=self.crossed)
            return {key: value for key, value in result.items() if value != _OFF.get(key)} == settings

        if is_enough({}):
            return {}
        # Start with everything written out and every other key turned off, then drop what is not needed.
        keys = dict(settings)
        for key in ("format", "unknown_shape_format", *self.defaults, *inherited):
            keys.setdefault(key, _OFF.get(key))
        for candidate in reversed(list(keys)):
            without = {key: value for key, value in keys.items() if key != candidate}
            if is_enough(without):
                keys = without
        return keys

    def shorten_all(self, tensors: KeysByTensor) -> KeysByTensor:
        return {(side, name): self.shorten(side, settings) for (side, name), settings in tensors.items()}

    def with_best_defaults(self, tensors: KeysByTensor, chips: Sequence[KeysByTensor] = ()) -> "KeyShortener":
        """Move a key into `defaults` if that makes the spec shorter. `chips` has the tensors of each chip."""
        best, best_keys = self, self.shorten_all(tensors)
        for key in _CAN_BE_DEFAULTS:
            values = [keys[key] for keys in best_keys.values() if key in keys]
            is_undone = chips and not any(key in settings for chip in chips for settings in chip.values())
            if len(values) < 2 or (is_undone and any(values)):
                continue
            texts = [repr(value) for value in values]  # lists cannot be counted directly
            trial = replace(best, defaults={**best.defaults, key: values[texts.index(most_common(texts))]})
            trial_keys = trial.shorten_all(tensors)
            if _key_count(trial_keys) + 1 < _key_count(best_keys):
                best, best_keys = trial, trial_keys
        return best


def _key_count(tensors: KeysByTensor) -> int:
    return sum(len(keys) for keys in tensors.values())
