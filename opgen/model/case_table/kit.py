"""The test kit's names, and how to write a value so that the kit reads it back unchanged."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TypeAlias

from opgen.base.words import snake_case
from opgen.model.op import Op
from opgen.model.vocabulary import Vocabulary

Data: TypeAlias = "bool | int | float | complex | str | tuple[Data, ...] | list[Data] | Mapping[str, Data] | None"

CELL_LIMIT = 131_072  # characters; Python's csv module refuses a whole file that has a longer cell

# The kit compares `soc_series` with the platform's Short_SoC_version, and the letter case matters.
_SOC_SERIES = (
    "Ascend031", "Ascend035", "Ascend310B", "Ascend310P", "Ascend350", "Ascend5162", "Ascend610", "Ascend610Lite",
    "Ascend910", "Ascend910B", "Ascend910_55", "Ascend910_93", "Ascend910_95", "Ascend910_96", "Ascend950",
    "Ascend960DT", "Ascend960PR", "BS9SX1A", "Kirin9030", "KirinX90", "MC62", "MC62CM12A",
)  # fmt: skip

_DTYPES = frozenset({
    "bool", "int4", "int8", "int16", "int32", "int64", "uint1", "uint8", "uint16", "uint32", "uint64", "float16",
    "bfloat16", "float32", "double", "complex32", "complex64", "complex128", "float4_e1m2", "float4_e2m1",
    "float8_e4m3fn", "float8_e5m2", "float8_e8m0", "hifloat4", "hifloat8",
})  # fmt: skip

# The blocked formats to which the kit converts data, by origin format.
CONVERSIONS = {
    "ND": ("FRACTAL_NZ", "FRACTAL_Z", "FRACTAL_ZN_RNN"),
    **dict.fromkeys(("NCHW", "NHWC", "HWCN"), ("NC1HWC0", "FRACTAL_Z", "FRACTAL_Z_C04")),
    **dict.fromkeys(("NCDHW", "NDHWC", "DHWCN"), ("NDC1HWC0", "FRACTAL_Z_3D")),
}

# Before the kit evaluates a cell, it replaces `-0`, `inf` and `nan` with calls of `float`, even inside strings.
# A spreadsheet may start a new cell at a semicolon or a tab.
_ESCAPED = re.compile(r"[^\w .,:/-]|-(?=0)|\b(?=(?:inf|nan)\b).", re.ASCII)


class UnwritableError(Exception):
    """Why a case cannot be a row."""

    def __init__(self, reason: str, hint: str) -> None:
        super().__init__(reason)
        self.hint = hint


def cell_too_long() -> UnwritableError:
    reason = f"a cell would exceed the test kit's limit of {CELL_LIMIT:,} characters"
    return UnwritableError(reason, "give fewer values, or give a 'range' instead")


@lru_cache(maxsize=16)
def soc_series(vocabulary: Vocabulary) -> Mapping[str, str]:
    """The kit's name for each chip that has one."""
    own = {soc.name: soc.test_kit for soc in vocabulary.extra_socs if soc.test_kit}
    return {series.lower(): series for series in _SOC_SERIES} | own


def dtypes(vocabulary: Vocabulary) -> frozenset[str]:
    """The dtypes that a row can have. A project that adds a dtype has a kit that knows it by that name."""
    return _DTYPES.union(name for name, _ in vocabulary.extra_dtypes)


def op_name(op: Op, soc: str) -> str:
    """The kit's key for an op on one chip."""
    return op.socs[soc].config.get("opInterface.value") or snake_case(op.type)


def finds_op(op: Op, name: str) -> bool:
    """The kit ignores an op whose key is not a spelling of its type."""
    return name.replace("_", "").lower() == op.type.lower()


def parameter_key(name: str) -> str:
    """The kit takes the inputs and attributes that have the same key for each other."""
    bare = name.removesuffix("_in__")
    return "axis" if bare == "axes" else bare


def literal(value: Data) -> str:
    """A Python expression for a value. Text in it can never end its string."""
    if value is None or isinstance(value, int):
        return str(value)
    if isinstance(value, str):
        return word_literal(value)
    if isinstance(value, tuple):
        return tuple_of([literal(item) for item in value])
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, float):
        return repr(value) if math.isfinite(value) else f"float('{value}')"
    if isinstance(value, complex):
        return f"complex({literal(value.real)}, {literal(value.imag)})"
    return "{" + ", ".join(f"{literal(key)}: {literal(item)}" for key, item in value.items()) + "}"


@lru_cache(maxsize=1024)  # most are dtypes, formats and the names of attributes
def word_literal(text: str) -> str:
    return f"'{_ESCAPED.sub(_escape, text)}'"


def tuple_of(items: Sequence[str]) -> str:
    """The expression for a tuple, from those for its items."""
    return f"({items[0]},)" if len(items) == 1 else f"({', '.join(items)})"


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    if code <= 0xFF:
        return f"\\x{code:02x}"
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"
