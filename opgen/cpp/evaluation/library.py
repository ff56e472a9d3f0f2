"""The names that a def can use without declaring them: the standard library's and CANN's."""

import math
from collections.abc import Iterable, Mapping

from opgen.cpp.evaluation.operators import number, numeric_limit
from opgen.cpp.evaluation.scope import Builtin, Scope
from opgen.cpp.evaluation.values import (
    BOOL,
    DICTS,
    FLOAT,
    INT64,
    SEQUENCES,
    STRING,
    TUPLES,
    Enumerator,
    EnumMembers,
    Type,
    Value,
)
from opgen.model import vocabulary as cann
from opgen.model.terms import DependScope, FollowType


def enum(name: str, numbers: Mapping[str, int], namespace: str) -> Type:
    type_ = Type(name, (), EnumMembers(namespace))
    for member, value in numbers.items():
        type_.members[member] = Enumerator(type_, member, value)
    return type_


def _counted_enum(name: str, words: Iterable[str]) -> Type:
    """An enum whose members are the words in upper case, numbered from zero."""
    return enum(name, {word.upper(): value for value, word in enumerate(words)}, "ops::")


DATA_TYPE = enum("DataType", {cann.ENUMERATORS[name]: value for name, value in cann.DTYPES.items()}, "ge::")
FORMAT = enum("Format", {cann.ENUMERATORS[name]: value for name, value in cann.FORMATS.items()}, "ge::")
OPTION = _counted_enum("Option", ("ignore", "optional", "required", "dynamic", "virtual"))
DEPEND_SCOPE = _counted_enum("DependScope", DependScope.words())
FOLLOW_TYPE = _counted_enum("FollowType", FollowType.words())
SCALAR_TYPE = _counted_enum("ScalarType", cann.INIT_VALUE_TYPES)
COMMENT_SECTION = _counted_enum("CommentSection", cann.COMMENT_SECTIONS.values())
FORMAT_CHECK_OPTION = _counted_enum("FormatCheckOption", cann.FORMAT_MATCH_MODES)
HCCL_SERVER_TYPE = _counted_enum("HcclServerType", cann.HCCL_SERVER_TYPES)

GE_ENUMERATORS: dict[str, Enumerator] = DATA_TYPE.members | FORMAT.members
_OPS_ENUMS = (OPTION, DEPEND_SCOPE, FOLLOW_TYPE, SCALAR_TYPE, COMMENT_SECTION, FORMAT_CHECK_OPTION, HCCL_SERVER_TYPE)

PRIMITIVES = {f"{name}_t": Type(name) for name in cann.INTEGER_DTYPES} | {
    "int": Type("int32"),
    "size_t": Type("uint64"),
    "ssize_t": INT64,
    "ptrdiff_t": INT64,
    "char": Type("char"),
    "bool": BOOL,
    "float": FLOAT,
    "double": Type("double"),
    "void": Type("void"),
}


def _constants() -> dict[str, Value]:
    """The constants of <climits>, <cstdint>, <cfloat> and <cmath>."""
    prefixes = {name.upper(): name for name in cann.INTEGER_DTYPES}
    prefixes |= {"INT": "int32", "UINT": "uint32", "LONG": "int64", "LLONG": "long long", "SIZE": "uint64"}
    prefixes |= {"FLT": "float", "DBL": "double"}
    limits: dict[str, Value] = {}
    for prefix, name in prefixes.items():
        limits[f"{prefix}_MIN"] = numeric_limit(name, "min")
        limits[f"{prefix}_MAX"] = numeric_limit(name, "max")
    return limits | {
        "FLT_EPSILON": numeric_limit("float", "epsilon"),
        "DBL_EPSILON": numeric_limit("double", "epsilon"),
        "INFINITY": number("float", math.inf),
        "NAN": number("float", math.nan),
        "M_PI": math.pi,
        "M_E": math.e,
    }


_FUNCTIONS = (
    "begin", "end", "size", "move", "forward", "get", "make_pair", "make_tuple", "min", "max", "to_string", "strcmp",
    "strlen", "for_each", "fill", "fill_n", "copy", "transform", "find", "reverse", "back_inserter",
)  # fmt: skip
_GLOBAL: dict[str, Value] = {**_constants(), **PRIMITIVES, "strcmp": Builtin("strcmp"), "strlen": Builtin("strlen")}
_STD: dict[str, Value] = {**PRIMITIVES, "string": STRING, "string_view": STRING}
_STD |= {name: Builtin(name) for name in _FUNCTIONS}
_STD |= {name: Type(name) for name in (*SEQUENCES, *TUPLES, *DICTS, "function", "numeric_limits")}


def extra_enumerators(vocabulary: cann.Vocabulary) -> dict[str, Enumerator]:
    """The members that a project adds to `ge::DataType`."""
    numbers = {cann.enumerator(dtype): number for dtype, number in vocabulary.extra_dtypes}
    return {name: Enumerator(DATA_TYPE, name, number) for name, number in numbers.items()}


def global_scope(classes: Iterable[Type], vocabulary: cann.Vocabulary) -> Scope:
    """A new global namespace, with CANN's `classes` in `ops`."""
    root = Scope(names=_GLOBAL)
    ge = Scope(root, "ge::", {"DataType": DATA_TYPE, "Format": FORMAT, "AscendString": STRING, **GE_ENUMERATORS})
    ge.names |= extra_enumerators(vocabulary)
    # CANN's headers import these into `ge`, so `using namespace ge` makes them visible.
    ge.names |= {name: _STD[name] for name in ("vector", "string", "map", "function")}
    ops = Scope(root, "ops::", OPTION.members)
    ops.names |= {type_.name: type_ for type_ in (*_OPS_ENUMS, *classes)}
    root.names |= {"std": Scope(root, "std::", _STD), "ge": ge, "ops": ops}
    return root


def ge_scope(vocabulary: cann.Vocabulary) -> Scope:
    """The namespace `ge`, in which prototypes are written."""
    ge = global_scope((), vocabulary).names["ge"]
    assert isinstance(ge, Scope)
    return ge
