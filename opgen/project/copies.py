"""The copy that `render -o` makes of a hand-written file with regions.

Its last line has a checksum of the hand-written text. That shows whether the copy or its source has changed since.
"""

import re
from pathlib import Path

from opgen.base import files
from opgen.base.comments import CommentStyle
from opgen.base.findings import OpgenError
from opgen.base.mark import checksum
from opgen.base.regions import fill_regions, find_regions

_COPIED = "opgen:copied"
_LAST_LINE = re.compile(rf"^.*{_COPIED} (\w+).*\n?\Z", re.MULTILINE)


def new_copy(source: str, style: CommentStyle) -> str:
    line_end = "\r\n" if "\r\n" in source else "\n"
    stamp = style.line(f"{_COPIED} {_hand_written_checksum(source, style)}")
    return source + ("" if source.endswith("\n") else line_end) + stamp + line_end


def is_copy_of(copy: str, source: str, style: CommentStyle) -> bool:
    """Whether the copy was made from the source as it is now."""
    stamp = _LAST_LINE.search(copy)
    return _hand_written_checksum(source, style) == (stamp[1] if stamp else _hand_written_checksum(copy, style))


def is_unedited(copy: str, style: CommentStyle) -> bool:
    stamp = _LAST_LINE.search(copy)
    return stamp is not None and stamp[1] == _hand_written_checksum(copy[: stamp.start()], style)


def _hand_written_checksum(text: str, style: CommentStyle) -> str:
    try:
        regions = find_regions(text, Path(), style)
    except OpgenError:
        regions = ()  # a copy with broken markers has been edited
    return checksum(files.normalised(fill_regions(text, dict.fromkeys(regions, ""))).removesuffix("\n"))
