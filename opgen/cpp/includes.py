"""What the headers of a def add to it."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from opgen.base.build_flags import BuildFlags
from opgen.cpp.declarations import Effect
from opgen.cpp.outline import Item, mentioned_by, outline
from opgen.cpp.preprocessing.preprocess import CANN_HEADERS, Read

_STANDARD = re.compile(r"<\w+>|<(?:assert|float|limits|math|std\w+|string)\.h>")


@dataclass
class Headers:
    """A summary of some headers, and of all that they include."""

    mentions: set[str] = field(default_factory=set)
    has_effect: bool = False  # they define something that runs, or that other files can link to
    defines_symbols: bool = False  # two files that include them cannot be linked together
    is_complete: bool = True  # all of them were found


def read_headers(items: Iterable[Item], path: Path, read: Read, flags: BuildFlags) -> Headers:
    """Follow the includes among the `items` of the file at `path`."""
    headers = Headers()
    seen: set[Path] = set()
    pending = [(item, path) for item in items if item.is_directive("include")]
    while pending:
        include, includer = pending.pop()
        target = include.directives[0].rest
        if _STANDARD.fullmatch(target) or target[1:].startswith(CANN_HEADERS):
            continue
        for folder in (includer.parent, *flags.include_dirs):
            header = Path(os.path.normpath(folder / target[1:-1]))
            if header in seen:
                break
            if (text := read(header)) is not None:
                seen.add(header)
                inside = outline(text)
                _add(headers, inside)
                pending += [(item, header) for item in inside if item.is_directive("include")]
                break
        else:
            headers.is_complete = False
    return headers


def _add(headers: Headers, items: list[Item]) -> None:
    headers.mentions |= mentioned_by(items)
    for item in items:
        effect = item.declaration.effect
        if effect is not Effect.NONE:
            headers.has_effect = True
        # CANN's macros for tiling data are made to be used in headers.
        if effect is Effect.OUTSIDE and "TILING_DATA" not in item.code:
            headers.defines_symbols = True
