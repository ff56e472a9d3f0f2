"""Users' text as Markdown that shows it as it was typed."""

import re

_INLINE = re.compile(r"[\\`*\[\]<>|&~#$]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^(\d*)((?<!\d)[-+=:]|(?<=\d)[.)](?!\S))")


def escape(text: str) -> str:
    return _INLINE.sub(r"\\\g<0>", text)


def escape_line_start(line: str) -> str:
    """An escaped line that starts no list, heading, table or block of code."""
    return _BLOCK_START.sub(r"\1\\\2", line.lstrip())
