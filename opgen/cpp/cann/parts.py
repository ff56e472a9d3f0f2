"""Stand-ins for the parts of an `OpDef`: tensors, attributes and configs. They record what the def does to them."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

from tree_sitter import Node

from opgen.base.widths import short_float32
from opgen.cpp.errors import UnsupportedError
from opgen.cpp.evaluation import library
from opgen.cpp.evaluation.conversion import Converter
from opgen.cpp.evaluation.operators import number
from opgen.cpp.evaluation.values import (
    BOOL,
    FLOAT,
    INT64,
    STRING,
    Braces,
    Enumerator,
    Native,
    Type,
    Vector,
    mismatch,
    read,
)
from opgen.model import vocabulary as cann
from opgen.model.definition import Where
from opgen.model.op import Attr, Chip, InitValue, Tensor, Value
from opgen.model.terms import SIDES, SWITCHES, AttrType, DependScope, FollowType, ParamType, Side, ValueDepend

WORDS = {enumerator: word for word, enumerator in cann.ENUMERATORS.items()}
ATTR_TYPES = {setter: name for name, setter in cann.ATTR_SETTERS.items() if name != "dtype"}

_ENUMS = {"dtype": library.DATA_TYPE, "format": library.FORMAT}
_LISTS = {setter: (key, _ENUMS[kind]) for key, (kind, setter) in cann.TENSOR_LISTS.items()}
_SWITCHES = {setter: key for key, setter in cann.TENSOR_SWITCHES.items()}
_ITEM_TYPES = {"bool": BOOL, "int": INT64, "float": FLOAT, "string": STRING}
_FLAGS = {flag.setter: flag.key for flag in cann.FLAGS.values()}
_StandIn = TypeVar("_StandIn", bound="StandIn")


class Remark(NamedTuple):
    """A finding that only the order of calls shows."""

    rule: str
    site: Node
    message: str
    hint: str


class Recording(Converter):
    """What the stand-ins of one file share."""

    def __init__(self) -> None:
        super().__init__()
        self.remarks: list[Remark] = []
        self.configs: list[Config] = []

    def text(self, value: Any) -> str:
        if not isinstance(string := self.convert(value, STRING), str):
            raise mismatch(string, "text")
        return string

    def word(self, value: Any, type_: Type) -> str:
        """An enumerator by opgen's name for it."""
        member = self.convert(value, type_)
        if not member.name:
            raise UnsupportedError(f"{member.number} is no {type_}")
        return WORDS.get(member.name) or str(member.name).lower()


class StandIn(Native):
    def __init_subclass__(cls, name: str, takes: tuple[int, ...] = ()) -> None:
        """Give the stand-in its C++ type. `takes` says how many arguments its constructors have."""

        def make(recording: Recording, _: Type, args: list[Any], *, braced: bool) -> StandIn:
            if recording.site is None or len(args) not in takes:
                raise UnsupportedError(f"opgen cannot make {name} from {len(args)} arguments")
            return cls(recording, recording.site, *map(read, args))

        cls.type = Type(name, (), make)

    def __init__(self, recording: Recording, site: Node, *_: Any) -> None:
        self.recording = recording
        self.sites: dict[Where, Node] = {(): site}

    def remark(self, rule: str, site: Node, message: str, hint: str) -> None:
        self.recording.remarks.append(Remark(rule, site, message, hint))

    def refuse(self, method: str, args: list[Any]) -> UnsupportedError:
        return UnsupportedError(f"{self.type} has no setter {method} that takes {len(args)} arguments")

    def copy(self: _StandIn) -> _StandIn:
        twin = copy(self)
        twin.sites = dict(self.sites)
        return twin


class Scalar(StandIn, name="ScalarVar", takes=(0, 2)):
    def __init__(self, recording: Recording, site: Node, type_: Any = None, value: Any = 0) -> None:
        super().__init__(recording, site)
        if type_ is None:
            self.remark("invalid-init-value", site, "this ScalarVar has no type", "give it a type and a value")
        dtype = "float32" if type_ is None else recording.word(type_, library.SCALAR_TYPE)
        if dtype in cann.INTEGER_DTYPES:
            self.value = InitValue(dtype, int(number(dtype, value)))
        else:
            self.value = InitValue(dtype, short_float32(number("float", value)))


class Param(StandIn, name="OpParamDef", takes=(1,)):
    def __init__(self, recording: Recording, site: Node, name: Any) -> None:
        super().__init__(recording, site)
        self.name = recording.text(name)
        self.fields: dict[str, Any] = {}

    def tensor(self) -> Tensor:
        terms = {
            "param_type": ParamType,
            "follow_type": FollowType,
            "value_depend": ValueDepend,
            "depend_scope": DependScope,
        }
        fields = {key: value for key, value in self.fields.items() if key not in SWITCHES}
        fields |= {key: term(fields[key]) for key, term in terms.items() if fields.get(key)}
        return Tensor(self.name, switches=frozenset(switch for switch in SWITCHES if switch in self.fields), **fields)

    def call(self, method: str, args: list[Any], site: Node) -> "Param":
        changes = self._changes(method, args, site)
        self.fields = self.fields | changes
        self.sites |= {(key.removesuffix("_dtype").removesuffix("_input"),): site for key in changes}
        return self

    def _changes(self, method: str, args: list[Any], site: Node) -> dict[str, Any]:
        word, text = self.recording.word, self.recording.text
        match method, args:
            case _, [words] if method in _LISTS:
                return self._list(method, words, site)
            case _, [] if method in _SWITCHES:
                return {_SWITCHES[method]: True}
            case "ParamType", [option]:
                return {"param_type": word(option, library.OPTION)}
            case "ValueDepend", [option, *scope] if len(scope) < 2:
                if (how := word(option, library.OPTION)) in cann.VALUE_DEPENDS:
                    return {
                        "value_depend": how,
                        "depend_scope": word(scope[0], library.DEPEND_SCOPE) if scope else "all",
                    }
                self.remark(
                    "ignored-setting", site, f"CANN ignores ValueDepend({how.upper()})", "use REQUIRED or OPTIONAL"
                )
                return {"value_depend": None, "depend_scope": "all"}
            case "Follow", [name, *how] if len(how) < 2:
                return {"follow": text(name), "follow_type": word(how[0], library.FOLLOW_TYPE) if how else "all"}
            case "To", [_] if not self.tensor().is_scalar:
                message = f"'{self.name}' is not a scalar yet, so CANN drops this call"
                self.remark("invalid-to", site, message, "call Scalar() or ScalarList() first")
                return {}
            case "To", [target]:
                return (
                    {"to_input": target} if isinstance(target, str) else {"to_dtype": word(target, library.DATA_TYPE)}
                )
            case "InitValue", [value]:
                return self._init_value(value, site)
            case "Version", [version]:
                return {"version": int(number("uint32", version))}
            case "Comment", [comment]:
                return {"comment": text(comment)}
        raise self.refuse(method, args)

    def _list(self, method: str, value: Any, site: Node) -> dict[str, Any]:
        key, type_ = _LISTS[method]
        members = self.recording.convert(value, Type("vector", (type_,)))
        words = tuple(WORDS.get(member.name) or self.recording.word(member, type_) for member in members)
        if words or key == "unknown_shape_format":
            return {key: words}
        self.remark("empty-list", site, f"the {method} of '{self.name}' is empty", "fill it in, or remove the call")
        return {}

    def _init_value(self, value: Any, site: Node) -> dict[str, Any]:
        new: int | tuple[InitValue, ...]
        if isinstance(value, Scalar) or (
            isinstance(value, Braces) and value and isinstance(read(value[0]), Enumerator)
        ):
            new = (self.recording.convert(value, Scalar.type).value,)
        elif isinstance(value, Braces | Vector):
            new = tuple(item.value for item in self.recording.convert(value, Type("vector", (Scalar.type,))))
        else:
            new = int(number("uint64", value))
        old = self.fields.get("init_value")
        if old is not None and type(old) is not type(new):
            message = f"'{self.name}' has both a bare and a typed init value"
            self.remark("invalid-init-value", site, message, "keep one of the two")
        elif old:
            self.remark(
                "ignored-setting", site, f"this replaces the init value of '{self.name}'", "keep one of the two"
            )
        return {"init_value": None if new == () else new}


class Attribute(StandIn, name="OpAttrDef", takes=(1,)):
    def __init__(self, recording: Recording, site: Node, name: Any) -> None:
        super().__init__(recording, site)
        self.attr = Attr(recording.text(name), AttrType.BOOL)

    def call(self, method: str, args: list[Any], site: Node) -> "Attribute":
        match method, args:
            case "AttrType", [option]:
                optional = self.recording.word(option, library.OPTION) == "optional"
                self.attr = replace(self.attr, optional=optional or self.attr.optional)
            case "Int", [Enumerator(type=library.DATA_TYPE) as dtype] if dtype.name:
                self.attr = replace(self.attr, type=AttrType.DTYPE, default=WORDS[dtype.name])
            case _, [] | [_] if method in ATTR_TYPES:
                type_ = AttrType(ATTR_TYPES[method])
                if args or type_ != self.attr.type.registered:
                    default = attr_value(type_, args[0], self.recording) if args else None
                    self.attr = replace(self.attr, type=type_, default=default)
            case "Version", [version]:
                self.attr = replace(self.attr, version=int(number("uint32", version)))
            case "Comment", [comment]:
                self.attr = replace(self.attr, comment=self.recording.text(comment))
            case _:
                raise self.refuse(method, args)
        keys = ("type", "default") if method in ATTR_TYPES else (method.lower().replace("attrtype", "optional"),)
        self.sites |= {(key,): site for key in keys}
        return self


def attr_value(type_: str, value: Any, converter: Converter | None = None) -> Value:
    """A C++ value as an attribute of that type holds it."""
    wanted = _ITEM_TYPES[type_.rpartition("_")[2]]
    for _ in range(type_.count("list")):
        wanted = Type("vector", (wanted,))
    return _plain((converter or Converter()).convert(value, wanted))


def _plain(value: Any) -> Value:
    if value is None:
        raise mismatch(value, "text")
    if isinstance(value, list):
        return tuple(map(_plain, value))
    return short_float32(value) if isinstance(value, float) else value if isinstance(value, bool | str) else int(value)


@dataclass
class Params:
    """Inputs and outputs. Asking for a name twice gives the same one."""

    sides: dict[Side, dict[str, Param]] = field(default_factory=lambda: {side: {} for side in SIDES})

    def get(self, recording: Recording, method: str, name: Any, site: Node) -> Param:
        param = Param(recording, site, name)
        return self.sides[Side.INPUTS if method == "Input" else Side.OUTPUTS].setdefault(param.name, param)

    def tensors(self, side: Side) -> tuple[Tensor, ...]:
        return tuple(param.tensor() for param in self.sides[side].values())

    def sites(self) -> Iterator[tuple[Where, Node]]:
        for side, params in self.sides.items():
            for name, param in params.items():
                yield from (((side, name, *key), site) for key, site in param.sites.items())


class Config(StandIn, name="OpAICoreConfig", takes=(0, 1)):
    def __init__(self, recording: Recording, site: Node, *soc: Any) -> None:
        super().__init__(recording, site)
        self.items = dict(cann.DEFAULT_CONFIG) if [recording.text(name) for name in soc] else {}
        self.params = Params()
        self.passed_on = False  # to `AddConfig`, or to a copy
        self.pending: Node | None = site  # the first change since then
        recording.configs.append(self)

    def call(self, method: str, args: list[Any], site: Node) -> "Config | Param":
        self.pending = self.pending or site
        match method, args:
            case "Input" | "Output", [name]:
                return self.params.get(self.recording, method, name, site)
            case "ExtendCfgInfo", [key, value]:
                key, value = self.recording.text(key), self.recording.text(value)
            case _, [flag] if method in _FLAGS:
                key, value = _FLAGS[method], str(self.recording.convert(flag, BOOL)).lower()
            case _:
                raise self.refuse(method, args)
        self.items[key] = value
        self.sites["config", key] = site
        return self

    def copy(self) -> "Config":
        twin = super().copy()
        twin.items = dict(self.items)
        twin.params = Params({side: {n: p.copy() for n, p in ps.items()} for side, ps in self.params.sides.items()})
        self.recording.budget.spend(len(self.items) + sum(map(len, self.params.sides.values())))
        self.recording.configs.append(twin)
        self.passed_on, self.pending = True, None
        return twin

    def chip(self) -> Chip:
        self.passed_on, self.pending = True, None
        return Chip(
            dict(self.items), inputs=self.params.tensors(Side.INPUTS), outputs=self.params.tensors(Side.OUTPUTS)
        )
