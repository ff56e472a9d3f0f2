"""The keys `signatures`, `defaults`, `inputs` and `outputs` of an imported spec, for the op and for each chip."""

from dataclasses import replace

from opgen.adopt.prototype_keys import doc_value
from opgen.adopt.shortest_keys import KeysByTensor, KeyShortener
from opgen.adopt.variable_groups import Sets, changed_groups, with_sets, written_groups
from opgen.adopt.variables import Naming, TensorList, name_sets, name_signatures
from opgen.model.definition import Definition, Where
from opgen.model.op import Chip, Op, Tensor, Tensors
from opgen.model.prototype import spec_word
from opgen.model.registration import tensor_settings
from opgen.model.resolve import follow, override
from opgen.model.terms import SIDES, ParamType, Side
from opgen.model.vocabulary import kind_of
from opgen.spec.layers import TensorKeys


class TensorWriter:
    """With `plain`, no variables are made and every list is written as it is."""

    def __init__(self, definition: Definition, sets: Sets, *, plain: bool) -> None:
        op = definition.op
        self.prose = definition.prose
        self.extra_dtypes = definition.prototype_settings.extra_dtypes
        self.sets = sets
        cpu_only = bool(op.cpus) and not op.socs
        self.views = {soc: _view(op, chip) for soc, chip in op.socs.items() if chip.inputs or chip.outputs}
        if plain:
            self.naming = Naming()
            self.chip_namings = {soc: Naming() for soc in self.views}
        else:
            self.naming = name_sets(op, sets) if cpu_only else name_signatures(op, sets)
            self.chip_namings = {soc: name_signatures(view, sets, self.naming) for soc, view in self.views.items()}

        settings = self._settings(op, self.naming)
        if settings or not self.views:
            chips = [self._settings(self.views[soc], Naming()) if soc in self.views else settings for soc in op.socs]
            self.shortener = KeyShortener(cpu_only, _is_crossed(op)).with_best_defaults(settings, chips)
        else:
            self.shortener = self._shortener_for_chips()
        self.own_keys = self.shortener.shorten_all(settings)

    def op_keys(self) -> dict[str, object]:
        tensors = {tensor: {**keys, **self._extra_keys(tensor)} for tensor, keys in self.own_keys.items()}
        defaults = dict(self.shortener.defaults)
        extra_dtypes = {self.extra_dtypes.get(tensor) for tensor in tensors}
        if len(tensors) > 1 and len(extra_dtypes) == 1 and None not in extra_dtypes:
            for keys in tensors.values():
                defaults["proto_extra_dtypes"] = keys.pop("proto_extra_dtypes")
        return {"signatures": written_groups(self.naming.groups, self.sets), "defaults": defaults, **_by_side(tensors)}

    def chip_keys(self, soc: str) -> dict[str, object]:
        if soc not in self.views:
            return {}
        view, naming = self.views[soc], self.chip_namings[soc]
        shortener = replace(self.shortener, crossed=_is_crossed(view))
        patches: dict[tuple[Side, str], TensorKeys] = {}
        for (side, name), settings in self._settings(view, naming).items():
            own_keys = self.own_keys.get((side, name))
            keys = shortener.shorten(side, settings, own_keys)
            if own_keys is None:
                patches[side, name] = {**keys, **self._extra_keys((side, name))}
            elif keys:
                patches[side, name] = keys
        groups = changed_groups(self.naming.groups, naming.groups)
        return {"signatures": written_groups(groups, self.sets), **_by_side(patches)}

    def _extra_keys(self, tensor: Where) -> dict[str, object]:
        """The keys that come from the prototype and the README."""
        keys: dict[str, object] = {}
        if words := self.extra_dtypes.get(tensor):
            keys["proto_extra_dtypes"] = [spec_word(word) for word in words]
        if doc := doc_value(self.prose, tensor):
            keys["doc"] = doc
        return keys

    def _shortener_for_chips(self) -> KeyShortener:
        """For an op that declares its tensors on chips only. `defaults` cannot name a chip's variables."""
        soc, view = next(iter(self.views.items()))
        words = {tensor_list: word for tensor_list, word in self.chip_namings[soc].words.items() if kind_of(word)}
        settings = self._settings(view, Naming(words=words))
        return KeyShortener(cpu_only=False, crossed=_is_crossed(view)).with_best_defaults(settings)

    def _settings(self, tensors: Tensors, naming: Naming) -> KeysByTensor:
        return {(side, tensor.name): self._tensor_settings(side, tensor, naming) for side, tensor in tensors.tensors()}

    def _tensor_settings(self, side: Side, tensor: Tensor, naming: Naming) -> TensorKeys:
        """Every call that the def makes on a tensor, as a spec's keys."""
        keys: dict[str, object] = {}
        for key, words in tensor.lists.items():
            if words:
                keys[key.value] = naming.words.get(TensorList(side, tensor.name, key)) or with_sets(words, self.sets)
        if tensor.param_type is not ParamType.REQUIRED:
            keys["param_type"] = tensor.param_type.value
        keys |= tensor_settings(tensor)
        if isinstance(tensor.init_value, tuple):  # JSON writes an infinity as text, and YAML does not
            keys["init_value"] = [item._asdict() for item in tensor.init_value]
        return keys


def _view(op: Op, chip: Chip) -> Tensors:
    """The tensors that a spec must give a chip, for the chip to get these overrides."""
    followed = follow(op).tensors

    def tensors_of(side: Side) -> tuple[Tensor, ...]:
        tensors = {tensor.name: tensor for tensor in op.side(side)}
        for new in chip.side(side):
            old = followed.find(side, new.name)
            tensors[new.name] = override(old, new) if old else new
        return tuple(tensors.values())

    return Tensors(inputs=tensors_of(Side.INPUTS), outputs=tensors_of(Side.OUTPUTS))


def _is_crossed(tensors: Tensors) -> bool:
    return any(len(tensor.dtype_list or ()) > 1 or len(tensor.format_list or ()) > 1 for _, tensor in tensors.tensors())


def _by_side(tensors: KeysByTensor) -> dict[str, dict[str, object]]:
    sides: dict[str, dict[str, object]] = {side.value: {} for side in SIDES}
    for (side, name), keys in tensors.items():
        has_short_form = list(keys) == ["dtype"] and keys["dtype"] is not None
        sides[side][name] = keys["dtype"] if has_short_form else keys
    return sides
