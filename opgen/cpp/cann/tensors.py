"""Stand-ins for an op's inputs and outputs."""

from typing import Any

from tree_sitter import Node

from opgen.base.widths import short_float32
from opgen.cpp.cann.stand_in import StandIn
from opgen.cpp.evaluation import library
from opgen.cpp.evaluation.conversion import convert, convert_to_vector
from opgen.cpp.evaluation.interpreter import Interpreter
from opgen.cpp.evaluation.operators import integer, number
from opgen.cpp.evaluation.values import Braces, Enumerator, Value, Vector, mismatch, read
from opgen.model import vocabulary as cann
from opgen.model.definition import Where
from opgen.model.op import InitValue, Tensor
from opgen.model.terms import DependScope, FollowType, ListKey, ParamType, Side, Switch, ValueDepend

SIDE_BY_METHOD = {"Input": Side.INPUTS, "Output": Side.OUTPUTS}

_LISTS = {key.setter: key for key in ListKey}
_SWITCHES = {switch.setter: switch for switch in Switch}


class Scalar(StandIn, name="ScalarVar", argument_counts=(0, 2)):
    def __init__(self, interpreter: Interpreter, site: Node, type_: Value = None, value: Value = 0) -> None:
        super().__init__(interpreter, site)
        if type_ is None:
            self.report("invalid-init-value", site, "this ScalarVar has no type", "give it a type and a value")
            dtype = "float32"
        else:
            dtype = self.word(type_, library.SCALAR_TYPE)
        if dtype in cann.INTEGER_DTYPES:
            self.value = InitValue(dtype, integer(value, dtype))
        else:
            self.value = InitValue(dtype, short_float32(number("float", value)))


class Param(StandIn, name="OpParamDef", argument_counts=(1,)):
    def __init__(self, interpreter: Interpreter, site: Node, name: Value) -> None:
        super().__init__(interpreter, site)
        self.name = self.text(name)
        self._settings: dict[str, Any] = {}  # by the name of a field of `Tensor`

    @property
    def tensor(self) -> Tensor:
        return Tensor(self.name, **self._settings)

    def call(self, method: str, args: list[Value], site: Node) -> Value:
        match method, args:
            case _, [words] if method in _LISTS:
                self._set_list(_LISTS[method], words, site)
            case _, [] if method in _SWITCHES:
                switch = _SWITCHES[method]
                self._update(site, switch.value, switches=frozenset({switch, *self._settings.get("switches", ())}))
            case "ParamType", [option]:
                self._update(site, "param_type", param_type=ParamType(self.word(option, library.OPTION)))
            case "ValueDepend", [option, *scope] if len(scope) < 2:
                self._set_value_depend(option, scope, site)
            case "Follow", [name, *how] if len(how) < 2:
                follow = self.text(name)
                follow_type = FollowType(self.word(how[0], library.FOLLOW_TYPE)) if how else FollowType.ALL
                self._update(site, "follow", "follow_type", follow=follow, follow_type=follow_type)
            case "To", [_] if not self.tensor.is_scalar:
                message = f"'{self.name}' is not a scalar yet, so CANN ignores this call"
                self.report("invalid-to", site, message, "call Scalar() or ScalarList() first")
            case "To", [str() as input_name]:
                self._update(site, "to", to_input=str(input_name))
            case "To", [dtype]:
                self._update(site, "to", to_dtype=self.word(dtype, library.DATA_TYPE))
            case "InitValue", [value]:
                self._set_init_value(value, site)
            case "Version", [version]:
                self._update(site, "version", version=integer(version, "uint32"))
            case "Comment", [comment]:
                self._update(site, "comment", comment=self.text(comment))
            case _:
                return super().call(method, args, site)
        return self

    def _update(self, site: Node, *changed_keys: str, **settings: object) -> None:
        self._settings = self._settings | settings  # a copy of this object may share the old ones
        for key in changed_keys:
            self.sites[(key,)] = site

    def _set_list(self, key: ListKey, value: Value, site: Node) -> None:
        enum = library.DATA_TYPE if key.kind == "dtype" else library.FORMAT
        words = tuple([self.word_of(member, enum) for member in convert_to_vector(self.interpreter, value, enum)])
        if words or key is ListKey.UNKNOWN_SHAPE_FORMAT:
            self._update(site, key.value, **{key.value: words})
        else:
            message = f"the {key.setter} of '{self.name}' is empty"
            self.report("empty-list", site, message, "fill it in, or remove the call")

    def _set_value_depend(self, option: Value, scope: list[Value], site: Node) -> None:
        word = self.word(option, library.OPTION)
        value_depend, depend_scope = None, DependScope.ALL
        if word in tuple(ValueDepend):
            value_depend = ValueDepend(word)
            if scope:
                depend_scope = DependScope(self.word(scope[0], library.DEPEND_SCOPE))
        else:
            self.report(
                "ignored-setting", site, f"CANN ignores ValueDepend({word.upper()})", "use REQUIRED or OPTIONAL"
            )
        self._update(site, "value_depend", "depend_scope", value_depend=value_depend, depend_scope=depend_scope)

    def _set_init_value(self, value: Value, site: Node) -> None:
        old, new = self.tensor.init_value, self._read_init_value(value)
        if old is not None and type(old) is not type(new):
            message = f"'{self.name}' has both an init value without a type and one with a type"
            self.report("invalid-init-value", site, message, "keep one of the two")
        elif old:
            message = f"this replaces the init value of '{self.name}'"
            self.report("ignored-setting", site, message, "keep one of the two")
        self._update(site, "init_value", init_value=None if new == () else new)

    def _read_init_value(self, value: Value) -> int | tuple[InitValue, ...]:
        """The argument of `InitValue`: a number, one `ScalarVar`, or a list of them."""
        starts_with_type = isinstance(value, Braces) and value and isinstance(read(value[0]), Enumerator)
        if isinstance(value, Scalar) or starts_with_type:
            scalars = [convert(self.interpreter, value, Scalar.type)]
        elif isinstance(value, Braces | Vector):
            scalars = convert_to_vector(self.interpreter, value, Scalar.type)
        else:
            return integer(value, "uint64")
        return tuple(map(_init_value, scalars))


def _init_value(scalar: Value) -> InitValue:
    if not isinstance(scalar, Scalar):
        raise mismatch(scalar, Scalar.type)
    return scalar.value


class Params(dict[tuple[Side, str], Param]):
    """The inputs and outputs of an op or a config, by side and name."""

    def declare(self, interpreter: Interpreter, side: Side, name: Value, site: Node) -> Param:
        """Declaring a name twice gives the same object."""
        param = Param(interpreter, site, name)
        return self.setdefault((side, param.name), param)

    def tensors(self, side: Side) -> tuple[Tensor, ...]:
        return tuple(param.tensor for (its_side, _), param in self.items() if its_side is side)

    def sites(self) -> dict[Where, Node]:
        return {(*where, *key): site for where, param in self.items() for key, site in param.sites.items()}
