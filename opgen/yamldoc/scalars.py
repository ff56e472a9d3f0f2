"""What unquoted text means in YAML 1.2. PyYAML follows YAML 1.1, where `NO` is false and `1e-5` is text."""

import math
import re
import sys
from functools import lru_cache

Scalar = bool | int | float | str | None

_WORDS: dict[str, bool | None] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL"), None),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(
    r"(?P<decimal>[-+]?[0-9]{1,300})|(?P<based>0o[0-7]{1,300}|0x[0-9a-fA-F]{1,200})"
    r"|(?P<float>[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<special>[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))"
)


@lru_cache(maxsize=4096)
def plain_scalar(text: str) -> Scalar:
    if text in _WORDS:
        return _WORDS[text]
    number = _NUMBER.fullmatch(text)
    if number is None:
        return text
    match number.lastgroup:
        case "decimal":
            return int(text)
        case "based":
            return int(text, 0)
        case "special":
            return float(text.replace(".", ""))
    return _finite_float(text)


def _finite_float(text: str) -> float:
    """A number that is too large or too small for 64 bits must not turn into infinity or zero unnoticed."""
    value = float(text)
    if math.isinf(value):
        return math.copysign(sys.float_info.max, value)
    digits = text.lower().partition("e")[0]
    if value == 0 and digits.strip("+-0."):
        return math.copysign(math.ulp(0), value)
    return value
