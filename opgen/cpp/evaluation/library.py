"""The names that a def can use without declaring them: the standard library's and CANN's."""

import math
from collections.abc import Iterable, Mapping

from opgen.cpp.evaluation.conversion import DICTS, SEQUENCES, TUPLES
from opgen.cpp.evaluation.operators import number
from opgen.cpp.evaluation.scope import Builtin, Scope
from opgen.cpp.evaluation.stdlib import FUNCTIONS, numeric_limit
from opgen.cpp.evaluation.values import STRING, Enumerator, Type
from opgen.model import vocabulary as cann


class _Members(dict[str, Enumerator]):
    """An enum's members. They point back at their type, so the table is compared and hashed by identity."""

    __eq__, __ne__, __hash__, __repr__ = object.__eq__, object.__ne__, object.__hash__, object.__repr__  # type: ignore[assignment]


def enum(name: str, numbers: Mapping[str, int] | Iterable[str] = ()) -> Type:
    type_ = Type(name, (), _Members())
    pairs = numbers.items() if isinstance(numbers, Mapping) else ((word.upper(), n) for n, word in enumerate(numbers))
    type_.declared.update({member: Enumerator(type_, member, value) for member, value in pairs})
    return type_


DATA_TYPE = enum("DataType", {cann.ENUMERATORS[name]: value for name, value in cann.DTYPES.items()})
FORMAT = enum("Format", {cann.ENUMERATORS[name]: value for name, value in cann.FORMATS.items()})
OPTION = enum("Option", ("ignore", "optional", "required", "dynamic", "virtual"))
DEPEND_SCOPE = enum("DependScope", cann.DEPEND_SCOPES)
FOLLOW_TYPE = enum("FollowType", cann.FOLLOW_TYPES)
SCALAR_TYPE = enum("ScalarType", cann.INIT_VALUE_TYPES)
COMMENT_SECTION = enum("CommentSection", cann.COMMENT_SECTIONS.values())
FORMAT_CHECK_OPTION = enum("FormatCheckOption", cann.FORMAT_MATCH_MODES)
HCCL_SERVER_TYPE = enum("HcclServerType", cann.HCCL_SERVER_TYPES)

GE_ENUMERATORS: dict[str, Enumerator] = DATA_TYPE.declared | FORMAT.declared
_OPS_ENUMS = (OPTION, DEPEND_SCOPE, FOLLOW_TYPE, SCALAR_TYPE, COMMENT_SECTION, FORMAT_CHECK_OPTION, HCCL_SERVER_TYPE)

PRIMITIVES = {f"{name}_t": Type(name) for name in cann.INTEGER_DTYPES} | {
    spelling: Type(name)
    for name, spellings in {
        "int32": "int", "uint64": "size_t", "int64": "ssize_t ptrdiff_t", "int8": "char",
        "bool": "bool", "float": "float", "double": "double", "void": "void",
    }.items()
    for spelling in spellings.split()
}  # fmt: skip


def _macros() -> dict[str, object]:
    """The constants of <climits>, <cstdint>, <cfloat> and <cmath>."""
    prefixes = {name.upper(): name for name in cann.INTEGER_DTYPES}
    prefixes |= {"INT": "int32", "UINT": "uint32", "LONG": "int64", "LLONG": "int64", "SIZE": "uint64"}
    prefixes |= {"FLT": "float", "DBL": "double"}
    limits = {f"{p}_{end.upper()}": numeric_limit(name, end) for p, name in prefixes.items() for end in ("min", "max")}
    return limits | {
        "FLT_EPSILON": numeric_limit("float", "epsilon"),
        "DBL_EPSILON": numeric_limit("double", "epsilon"),
        "INFINITY": number("float", math.inf),
        "NAN": number("float", math.nan),
        "M_PI": math.pi,
        "M_E": math.e,
    }


_FUNCTIONS = {name: Builtin(name) for name in FUNCTIONS}
_GLOBAL = _macros() | PRIMITIVES | {name: _FUNCTIONS[name] for name in ("strcmp", "strlen")}
_STD = _FUNCTIONS | PRIMITIVES | {"string": STRING, "string_view": STRING}
_STD |= {name: Type(name) for name in (*SEQUENCES, *TUPLES, *DICTS, "function", "numeric_limits")}


def global_scope(classes: Iterable[Type]) -> Scope:
    """A fresh global namespace, with CANN's `classes` in `ops`."""
    root = Scope(**_GLOBAL)  # type: ignore[arg-type]
    std = Scope(root, "std::", **_STD)
    ge = Scope(root, "ge::", DataType=DATA_TYPE, Format=FORMAT, AscendString=STRING, **GE_ENUMERATORS)
    ops = Scope(root, "ops::", **{type_.name: type_ for type_ in (*_OPS_ENUMS, *classes)}, **OPTION.declared)
    # CANN's headers bring these into `ge`, and so into the reach of `using namespace ge`.
    ge.names |= {name: _STD[name] for name in ("vector", "string", "map", "function")}
    root.names |= {"std": std, "ge": ge, "ops": ops}
    return root
