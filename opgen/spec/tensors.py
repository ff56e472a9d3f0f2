"""A spec's tensors, as the op has them or as one entry of `aicore` has them."""

from dataclasses import dataclass, field

from opgen.base.widths import fits_float32, integer_range, short_float32
from opgen.base.words import suggest
from opgen.model.definition import Where
from opgen.model.op import Column, InitValue, Tensor, Tensors
from opgen.model.prototype import GROUP_NAMES, spec_word
from opgen.model.terms import LIST_KEYS, SIDES, SWITCHES, DependScope, FollowType, ListKey, ParamType, Side, ValueDepend
from opgen.model.vocabulary import INIT_VALUE_TYPES, INTEGER_DTYPES, canonical
from opgen.spec.layers import TensorKeys, effective, layer, with_defaults
from opgen.spec.lexicon import Lexicon
from opgen.spec.prose import Bilingual, read_prose
from opgen.spec.signatures import Variables
from opgen.yamldoc.node import Node

_REQUIRES = {"follow_type": "follow", "depend_scope": "value_depend"}
_CROSSED_LIST_OF = {ListKey.DTYPE_FOR_BIN_QUERY: ListKey.DTYPE_LIST, ListKey.FORMAT_FOR_BIN_QUERY: ListKey.FORMAT_LIST}
_CROSSED_KEYS = {ListKey.DTYPE_LIST, ListKey.FORMAT_LIST}
_GROUPS = {spec_word(group): group for group in GROUP_NAMES}

_TensorId = tuple[Side, str]


@dataclass
class View:
    """The tensors that a spec means for some chips, before they are turned into CANN's overrides."""

    variables: Variables
    tensors: Tensors = field(default_factory=Tensors)
    docs: dict[Where, Bilingual] = field(default_factory=dict)
    proto_dtypes: dict[Where, Column] = field(default_factory=dict)


def find_key(spec: Node, entry: Node | None, side: str, name: str, key: str = "") -> Node:
    """Where a tensor's key is written: in an `aicore` entry, on the op's tensor, or in `defaults`.

    A key that is not written anywhere is located at the tensor's name.
    """
    holders = [spec] if entry is None else [entry, spec]
    tensors = [holder[side][name] for holder in holders if name in holder[side]]
    for tensor in tensors:
        if key in tensor:
            return tensor[key]
        if key == "dtype" and not tensor.is_mapping:
            return tensor
    if key in spec["defaults"]:
        return spec["defaults"][key]
    return tensors[0][key] if tensors else spec


def _keys_of(tensor: Node) -> TensorKeys:
    """`x: T` is short for `x: {dtype: T}`."""
    if isinstance(tensor.value, dict):
        return tensor.value
    return {"dtype": tensor.value} if tensor.exists else {}


class ViewReader:
    def __init__(
        self, spec: Node, lexicon: Lexicon, variables: Variables, entry: Node | None = None, *, cpu_only: bool = False
    ) -> None:
        self.spec = spec
        self.lexicon = lexicon
        self.entry = entry
        self.cpu_only = cpu_only
        self.view = View(variables)
        self.written = self._layered_keys()

    def read(self) -> View:
        crossed = any(
            self._length(keys[key]) > 1 for keys in self.written.values() for key in keys.keys() & _CROSSED_KEYS
        )
        tensors = {
            tensor_id: effective(keys, cpu_only=self.cpu_only, crossed=crossed)
            for tensor_id, keys in self.written.items()
        }
        size = self.view.variables.signature_count or self._size_without_variables(list(tensors.values()))
        purpose = "tensors" if self.entry is None else "chips' tensors"
        self.spec.document.spend_cells(size * len(tensors), (self.entry or self.spec).keys, purpose)
        sides: dict[Side, list[Tensor]] = {side: [] for side in SIDES}
        for (side, name), keys in tensors.items():
            sides[side].append(self._tensor(side, name, keys, size))
        self.view.tensors = Tensors(inputs=tuple(sides[Side.INPUTS]), outputs=tuple(sides[Side.OUTPUTS]))
        return self.view

    def _layered_keys(self) -> dict[_TensorId, TensorKeys]:
        tensors = {(side, name): _keys_of(tensor) for side in SIDES for name, tensor in self.spec[side].entries()}
        if self.entry is not None:
            may_add_tensors = not tensors
            for side in SIDES:
                for name, patch in self.entry[side].entries():
                    if may_add_tensors or (side, name) in tensors:
                        tensors[side, name] = layer(tensors.get((side, name), {}), _keys_of(patch))
                    else:
                        hint = suggest(name, self.spec[side].names())
                        patch.report("unknown-tensor", f"the op has no {side.noun} '{name}'", hint, at_key=True)
        defaults = _keys_of(self.spec["defaults"])
        return {(side, name): with_defaults(defaults, side, keys) for (side, name), keys in tensors.items()}

    def _length(self, words: object) -> int:
        return len(self.lexicon.words(self.spec.with_value(words))) if words else 0

    def _size_without_variables(self, tensors: list[dict[str, object]]) -> int:
        """The number of signatures is the length of the first list. CANN ignores some formats, so dtypes go first."""
        for key in ("dtype", "format"):
            for keys in tensors:
                if self.lexicon.is_list(keys.get(key)):
                    return self._length(keys[key])
        return 1

    def _node(self, side: Side, name: str, key: str, value: object) -> Node:
        """An effective value, at the place that it comes from."""
        if key == "unknown_shape_format" and key not in self.written[side, name]:
            key = "format"
        return find_key(self.spec, self.entry, side, name, key).with_value(value)

    def _tensor(self, side: Side, name: str, keys: dict[str, object], size: int) -> Tensor:
        self._drop_ignored_keys(side, name, keys)
        lists, variables = self._lists(side, name, keys, size)
        texts = {key: value for key, value in keys.items() if isinstance(value, str)}
        if "doc" in keys:
            self.view.docs[side, name] = read_prose(self.spec.with_value(keys["doc"]))
        if "proto_extra_dtypes" in keys:
            node = self._node(side, name, "proto_extra_dtypes", keys["proto_extra_dtypes"])
            self.view.proto_dtypes[side, name] = self._prototype_words(node)

        to = texts.get("to")
        to_dtype = None
        if to is not None and (Side.INPUTS, to) not in self.written:
            to_dtype = self.lexicon.vocabulary.canonical("dtype", to)
        init_value = None
        if "init_value" in keys:
            init_value = _init_value(self._node(side, name, "init_value", keys["init_value"]))
        return Tensor(
            name,
            param_type=ParamType.of(texts.get("param_type", "required")),
            dtype=lists.get("dtype"),
            dtype_list=lists.get("dtype_list"),
            format=lists.get("format"),
            format_list=lists.get("format_list"),
            unknown_shape_format=lists.get("unknown_shape_format"),
            dtype_for_bin_query=lists.get("dtype_for_bin_query"),
            format_for_bin_query=lists.get("format_for_bin_query"),
            follow=texts.get("follow"),
            follow_type=FollowType.of(texts.get("follow_type", "all")),
            value_depend=ValueDepend.of(texts["value_depend"]) if "value_depend" in keys else None,
            depend_scope=DependScope.of(texts.get("depend_scope", "all")),
            switches=frozenset(filter(keys.__contains__, SWITCHES)),
            to_dtype=to_dtype,
            to_input=None if to_dtype else to,
            init_value=init_value,
            version=self.spec.with_value(keys["version"]).integer() if "version" in keys else 0,
            comment=texts.get("comment"),
            variables=variables,
        )

    def _prototype_words(self, node: Node) -> Column:
        """Dtypes, and the names of CANN's groups."""
        if node.value == []:
            return self.lexicon.column("dtype", node)
        words: list[str] = []
        for item in node.items():
            if item.text() in _GROUPS:
                words.append(_GROUPS[item.text()])
            else:
                words += self.lexicon.column("dtype", item)
        return tuple(words)

    def _drop_ignored_keys(self, side: Side, name: str, keys: dict[str, object]) -> None:
        for key, required in _REQUIRES.items():
            if key in keys and required not in keys:
                del keys[key]
                if self.entry is None and key in self.spec[side][name]:
                    message = f"'{key}' has no effect without '{required}'"
                    self.spec[side][name][key].report("ignored-setting", message, f"add '{required}', or remove it")

    def _lists(
        self, side: Side, name: str, keys: TensorKeys, size: int
    ) -> tuple[dict[str, Column], dict[ListKey, str]]:
        """A tensor's lists, and the variables that give them."""
        lists: dict[str, Column] = {}
        used_variables: dict[ListKey, str] = {}
        variables = self.view.variables.by_name
        for key in filter(keys.__contains__, LIST_KEYS):
            written = keys[key]
            if isinstance(written, str) and written in variables and not key.is_crossed:
                variable = variables[written]
                if variable.kind != key.kind:
                    message = f"the variable '{written}' holds {variable.kind}s, not {key.kind}s"
                    node = self._node(side, name, key, written)
                    node.leave_out(f"unknown-{key.kind}", message, f"write a {key.kind} here")
                lists[key], used_variables[key] = variable.column, written
                continue
            column = self.lexicon.plain_column(key.kind, written)
            column = column or self.lexicon.column(key.kind, self._node(side, name, key, written), variables)
            if not column:
                continue
            if key.is_crossed or self.lexicon.is_list(written):
                lists[key] = column
            elif _CROSSED_LIST_OF.get(key) in lists:  # a bin-query list is as long as the list that it goes with
                lists[key] = column * len(lists[_CROSSED_LIST_OF[key]])
            else:
                lists[key] = column * size
        return lists, used_variables


def _init_value(node: Node) -> int | tuple[InitValue, ...]:
    if node.is_list:
        return tuple(_typed_init_value(item) for item in node.items())
    return node.integer()


def _typed_init_value(node: Node) -> InitValue:
    written, value = node["type"].text("float32"), node["value"].number()
    dtype = canonical("dtype", written) or written
    if dtype not in INIT_VALUE_TYPES:
        hint = suggest(written, INIT_VALUE_TYPES)
        node["type"].report("invalid-init-value", f"an init value cannot be {written}", hint)
        return InitValue(dtype, value)
    if dtype in INTEGER_DTYPES:
        if isinstance(value, int) and value in integer_range(dtype):
            return InitValue(dtype, value)
    elif fits_float32(value):
        return InitValue(dtype, short_float32(value))
    node["value"].report("invalid-init-value", f"{dtype} cannot hold {value}", "change the value or its type")
    return InitValue(dtype, value)
