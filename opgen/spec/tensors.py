"""A spec's tensors, as the op has them or as one entry of `aicore` does."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from opgen.base.widths import fits_float32, integer_range, short_float32
from opgen.base.words import plain_spaces, suggest
from opgen.model.definition import Where
from opgen.model.op import SIDES, Column, InitValue, Side, Tensor, Tensors
from opgen.model.vocabulary import INIT_VALUE_TYPES, INTEGER_DTYPES, TENSOR_LISTS, canonical
from opgen.spec.layers import Stated, calls, layer, with_defaults
from opgen.spec.lexicon import Lexicon, Words
from opgen.spec.signatures import Signatures
from opgen.yamldoc.document import Keys

_CROSSED = ("dtype_list", "format_list")
_FIXED_WORDS = ("param_type", "follow_type", "value_depend", "depend_scope")
_QUALIFIERS = {"follow_type": "follow", "depend_scope": "value_depend"}


@dataclass
class View:
    """The tensors that a spec means for some chips, before CANN's overrides come into it."""

    signatures: Signatures
    tensors: Tensors = field(default_factory=Tensors)
    variables: dict[Where, str] = field(default_factory=dict)  # a tensor's list, to the variable that gives it
    docs: dict[Where, str] = field(default_factory=dict)
    proto_dtypes: dict[Where, Column] = field(default_factory=dict)


def long_form(tensor: Any) -> Stated:
    return tensor if isinstance(tensor, dict) else {"dtype": tensor}


def origin(spec: Mapping[str, Any], entry: int | None, side: str, name: str, key: str = "") -> Keys:
    """Where a tensor's key is stated: in the patch of an `aicore` entry, on the tensor, or in `defaults`."""
    holders: list[tuple[Keys, Any]] = [((), spec)]
    if entry is not None:
        holders.insert(0, (("aicore", entry), spec["aicore"][entry]))
    tensors = [((*keys, side, name), holder[side][name]) for keys, holder in holders if name in holder.get(side, ())]
    for keys, tensor in [*tensors, (("defaults",), spec.get("defaults", {}))]:
        if key in long_form(tensor):
            return (*keys, key) if isinstance(tensor, dict) else keys
    return (*tensors[0][0], "") if tensors else ()  # a key that is not there leads to the tensor's name


class ViewReader:
    def __init__(self, lexicon: Lexicon, signatures: Signatures, entry: int | None, *, cpu_only: bool) -> None:
        self.lexicon = lexicon
        self.document = lexicon.document
        self.spec = lexicon.document.data
        self.entry = entry
        self.cpu_only = cpu_only
        self.view = View(signatures)
        self.stated = self._stated()

    def read(self) -> View:
        crossed = any(self._length(keys.get(key)) > 1 for keys in self.stated.values() for key in _CROSSED)
        called = {slot: calls(keys, cpu_only=self.cpu_only, crossed=crossed) for slot, keys in self.stated.items()}
        size = self.view.signatures.size or self._plain_length(list(called.values()))
        self.document.spend_cells(size * len(called), () if self.entry is None else ("aicore", self.entry))
        inputs, outputs = (
            tuple(self._tensor(side, name, keys, size) for (its, name), keys in called.items() if its == side)
            for side in SIDES
        )
        self.view.tensors = Tensors(inputs=inputs, outputs=outputs)
        return self.view

    def _stated(self) -> dict[tuple[Side, str], Stated]:
        stated = {(side, name): long_form(keys) for side in SIDES for name, keys in self.spec.get(side, {}).items()}
        declares_none = not stated
        patches = {} if self.entry is None else self.spec["aicore"][self.entry]
        for side in SIDES:
            for name, patch in patches.get(side, {}).items():
                if declares_none or (side, name) in stated:
                    stated[side, name] = layer(stated.get((side, name), {}), long_form(patch))
                else:
                    message, hint = f"the op has no {side[:-1]} '{name}'", suggest(name, self.spec.get(side, ()))
                    place = origin(self.spec, self.entry, side, name)
                    self.document.report("unknown-tensor", place, message, hint)
        defaults = self.spec.get("defaults", {})
        return {(side, name): with_defaults(defaults, side, keys) for (side, name), keys in stated.items()}

    def _is_list(self, value: Words | None) -> bool:
        return isinstance(value, list) or value in self.lexicon.sets

    def _length(self, value: Words | None) -> int:
        return len(self.lexicon.spelt_out(value, ())) if value else 0

    def _plain_length(self, called: list[dict[str, Any]]) -> int:
        """How many signatures an op without axes has. CANN ignores the formats of some tensors, so dtypes decide."""
        lists = (keys.get(key) for key in ("dtype", "format") for keys in called)
        return next((self._length(value) for value in lists if self._is_list(value)), 1)

    def _tensor(self, side: Side, name: str, keys: dict[str, Any], size: int) -> Tensor:
        fields: dict[str, Any] = {}
        for key in filter(keys.__contains__, TENSOR_LISTS):
            # A bin-query list goes with the tensor's own list, which may be a crossed one.
            length = len(fields.get(key.replace("_for_bin_query", "_list"), ())) or size
            fields[key] = self._list((side, name, key), keys[key], length)
        for key in (key for key in keys if key not in TENSOR_LISTS):
            fields |= self._setting(side, name, key, keys)
        return Tensor(name, **fields)

    def _list(self, where: tuple[Side, str, str], value: Words, length: int) -> Column | None:
        key = where[2]
        kind = TENSOR_LISTS[key][0]
        variables = self.view.signatures.variables
        if isinstance(value, str) and value in variables and key not in _CROSSED:
            self.view.variables[where] = value
            if variables[value].kind != kind:
                message = f"the variable '{value}' holds {variables[value].kind}s, not {kind}s"
                self.document.leave_out(f"unknown-{kind}", self._place(*where), message, f"name a {kind} here")
            return variables[value].column
        if isinstance(value, str) and value not in self.lexicon.sets and (word := canonical(kind, value)):
            return (word,) * (1 if key in _CROSSED else length)
        column = self.lexicon.column(kind, value, self._place(*where), variables)
        return (column if self._is_list(value) or key in _CROSSED else column * length) or None

    def _place(self, side: Side, name: str, key: str) -> Keys:
        if key == "unknown_shape_format" and key not in self.stated[side, name]:
            key = "format"
        return origin(self.spec, self.entry, side, name, key)

    def _setting(self, side: Side, name: str, key: str, keys: Mapping[str, Any]) -> dict[str, Any]:
        """The fields of the model that a key other than a list sets."""
        value = keys[key]
        if key in _QUALIFIERS and _QUALIFIERS[key] not in keys:
            place = self._place(side, name, key)
            if place[0] == side and self.entry is None:
                message = f"'{key}' means nothing without '{_QUALIFIERS[key]}'"
                self.document.report("ignored-setting", place, message, f"add '{_QUALIFIERS[key]}', or remove it")
            return {}
        match key:
            case "doc":
                self.view.docs[side, name] = plain_spaces(value)
                return {}
            case "proto_extra_dtypes":
                self.view.proto_dtypes[side, name] = self.lexicon.column("dtype", value, self._place(side, name, key))
                return {}
            case "to":
                dtype = None if ("inputs", value) in self.stated else canonical("dtype", value)
                return {"to_dtype": dtype} if dtype else {"to_input": value}
            case "init_value" if isinstance(value, list):
                place = self._place(side, name, key)
                return {key: tuple(self._init_value(item, (*place, index)) for index, item in enumerate(value))}
            case "init_value" | "version":
                return {key: int(value)}
        return {key: value.lower() if key in _FIXED_WORDS else value}

    def _init_value(self, item: Mapping[str, Any], keys: Keys) -> InitValue:
        written, value = item.get("type", "float32"), item.get("value", 0)
        dtype = canonical("dtype", written) or written
        if dtype not in INIT_VALUE_TYPES:
            hint = suggest(written, INIT_VALUE_TYPES)
            self.document.report("invalid-init-value", (*keys, "type"), f"an init value cannot be {written}", hint)
        elif dtype not in INTEGER_DTYPES and fits_float32(value):
            value = short_float32(value)
        elif dtype not in INTEGER_DTYPES or not isinstance(value, int) or value not in integer_range(dtype):
            hint = "change the value or its type"
            self.document.report("invalid-init-value", (*keys, "value"), f"{dtype} cannot hold {value}", hint)
        return InitValue(dtype, value)
