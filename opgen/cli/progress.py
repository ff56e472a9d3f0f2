"""A line on the terminal that says how far a command is."""

import os
import sys
import time

import click

from opgen.base.words import one_line

_SECONDS_BETWEEN_UPDATES = 0.1
_USUAL_COLUMNS = 80
_ERASE_LINE = "\r\x1b[K"


class ProgressLine:
    """It is drawn on standard error, and only if that is a terminal. Clear it before printing anything else."""

    def __init__(self) -> None:
        self._is_enabled = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._drawn_at: float | None = None

    def show(self, done: int, total: int, label: str = "") -> None:
        if self._drawn_at is None or time.monotonic() >= self._drawn_at + _SECONDS_BETWEEN_UPDATES:
            self.draw(f"[{done:,}/{total:,}] {label}")

    def draw(self, text: str) -> None:
        if not self._is_enabled:
            return
        # A line that wraps could not be erased, and a Chinese character takes two columns.
        text = one_line(text)
        room = _columns() - 1
        click.echo(_ERASE_LINE + text[: room if text.isascii() else room // 2], err=True, nl=False, color=True)
        self._drawn_at = time.monotonic()

    def clear(self) -> None:
        if self._drawn_at is not None:
            click.echo(_ERASE_LINE, err=True, nl=False, color=True)
            self._drawn_at = None


def _columns() -> int:
    try:
        return os.get_terminal_size(sys.stderr.fileno()).columns or _USUAL_COLUMNS
    except OSError:
        return _USUAL_COLUMNS
