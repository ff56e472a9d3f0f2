"""What a worker is doing, kept where its parent can read it even after a crash."""

import pickle
import time
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_double
from dataclasses import dataclass
from multiprocessing.sharedctypes import RawValue
from pathlib import Path
from typing import BinaryIO, Literal

from opgen.shapes.call import Call

BodyKey = Literal["reference", "torch", "prepare"]

_IDLE = -1.0


@dataclass(frozen=True)
class Entry:
    key: BodyKey
    call: Call


class Journal:
    """The parent creates it, and the worker writes to it. An entry does not wake the parent, so it costs little."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._started: c_double = RawValue(c_double, _IDLE)

    @property
    def is_running(self) -> bool:
        return self._started.value != _IDLE

    @property
    def seconds_running(self) -> float:
        started = self._started.value
        return 0 if started == _IDLE else time.monotonic() - started

    def last_entry(self) -> Entry | None:
        """Read it only when the worker has ended."""
        try:
            entry: Entry = pickle.loads(self._path.read_bytes())
        except (FileNotFoundError, EOFError, pickle.UnpicklingError):  # it ended before it had written one
            return None
        return entry

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Make `running` write to this journal."""
        global _recording
        with self._path.open("wb") as file:
            _recording = file, self._started
            try:
                yield
            finally:
                _recording = None


_recording: tuple[BinaryIO, c_double] | None = None


@contextmanager
def running(key: BodyKey, call: Call) -> Iterator[None]:
    """Put this around each run of a spec's code. Outside a worker it does nothing."""
    if _recording is None:
        yield
        return
    file, started = _recording
    file.seek(0)
    pickle.dump(Entry(key, call), file)
    file.flush()
    started.value = time.monotonic()
    try:
        yield
    finally:
        started.value = _IDLE
