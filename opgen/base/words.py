"""Small helpers for names and for the sentences that opgen prints."""

import difflib
import json
import re
from collections.abc import Iterable

_INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")
# A capital after anything but a capital or `_`, or the last capital of a run if a small letter follows it.
_WORD_START = re.compile(r"(?<=[^A-Z_])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def plural(noun: str, number: int) -> str:
    return noun if number == 1 else f"{noun}s"


def count(number: int, noun: str) -> str:
    return f"{number:,} {plural(noun, number)}"


def listing(items: Iterable[str], most: int = 12) -> str:
    """A comma-separated list, cut short after `most` items."""
    items = list(items)
    rest = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.7) -> str | None:
    """The choice that `word` is most likely a misspelling of."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    # A short form is often the last word of the name, as NZ is of FRACTAL_NZ.
    longer = [choice for choice in by_lower_case if choice.endswith(f"_{word.lower()}")]
    if longer and word.lower() not in by_lower_case:
        return by_lower_case[min(longer, key=len)]
    matches = difflib.get_close_matches(word[:80].lower(), by_lower_case, n=1, cutoff=cutoff)
    return by_lower_case[matches[0]] if matches else None


def suggest(word: str, choices: Iterable[str], otherwise: str = "") -> str:
    """A hint that names the closest choice, or else lists the choices."""
    choices = list(choices)
    if match := nearest(word, choices):
        return f"did you mean '{match}'?"
    if otherwise:
        return otherwise
    return f"choose from {listing(choices, 24)}" if choices else "remove it"


def snake_case(name: str) -> str:
    """The name that CANN gives an op's files: `Conv2DCustom` becomes `conv2_d_custom`."""
    return _WORD_START.sub("_", name).lower()


def pascal_case(name: str) -> str:
    return "".join(part[:1].upper() + part[1:] for part in name.split("_"))


def folded(name: str) -> str:
    """Equal for `row_max`, `rowMax` and `RowMax`."""
    return name.replace("_", "").lower()


def is_identifier(name: str) -> bool:
    return name.isascii() and name.isidentifier()


def unique(name: str, taken: set[str]) -> str:
    """`name`, or the first of `name2`, `name3` and so on that is free. It is then taken."""
    free, number = name, 1
    while free in taken:
        number += 1
        free = f"{name}{number}"
    taken.add(free)
    return free


def plain_spaces(prose: str) -> str:
    """Prose without no-break spaces, trailing blanks or empty lines around it."""
    return "\n".join(line.rstrip() for line in prose.replace("\xa0", " ").splitlines()).strip("\n")


def visible(prose: str) -> str:
    """Prose with control characters written out, since they can end a comment or reorder a line."""
    if prose.isprintable():
        return prose
    return _INVISIBLE.sub(lambda match: f"U+{ord(match[0]):04X}", prose)


def one_line(prose: str) -> str:
    """Like `visible`, with line breaks written out too."""
    return visible(prose).replace("\n", "\\n")


def value_text(value: object) -> str:
    """An attribute's value as a spec would state it."""
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(value_text, value))}]"
    return str(value) if type(value) in (int, float) else json.dumps(value, ensure_ascii=False)
