"""What opgen needs to know about one kind of output."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from opgen.base.comments import CommentStyle
from opgen.emit.banner import Banner
from opgen.model.definition import Definition

Emitter = Callable[[Definition, Banner], str]  # gives the whole file
RegionEmitter = Callable[[Definition, str], Mapping[str, str]]  # from the file as it is, each region's text by name


@dataclass(frozen=True, kw_only=True)
class Backend:
    summary: str
    default_path: str
    comments: CommentStyle
    emit: Emitter
    applies: Callable[[Definition], bool] = lambda _: True
    on_by_default: bool = False  # whether a project without `files` gets it
    regions: RegionEmitter | None = None  # for a kind that can be part of a hand-written file
    # If set, `emit` only starts a missing file, with region markers in it. After that, the file is hand-written.
    starts_once: bool = False
