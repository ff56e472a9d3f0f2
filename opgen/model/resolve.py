"""What CANN's runtime makes of an op on each chip: follow, override, then cross.

Each step mirrors the runtime, quirks included, and gives an answer for a broken op too. Saying that it is broken is
the job of the rules.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from math import prod
from typing import Any, NamedTuple

from opgen.base import limits
from opgen.model.op import SIDES, Chip, Column, Op, Side, Tensor, Tensors
from opgen.model.vocabulary import WORDS, Kind

KEPT_BY_OVERRIDES = ("value_depend", "unknown_shape_format", "dtype_for_bin_query", "format_for_bin_query")

Slot = tuple[Side, str, Kind]
Signature = tuple[tuple[str, str], ...]  # a dtype and a format for each tensor


class TooLargeError(Exception):
    """A chip's table would pass a limit."""

    def __init__(self, soc: str, message: str) -> None:
        super().__init__(message)
        self.soc = soc


class Followed(NamedTuple):
    """The op's tensors once each follower has its target's lists."""

    tensors: Tensors
    tracking: Mapping[Slot, str]  # followers of a `*_list`, which copy that input's column after crossing


@dataclass(frozen=True)
class Table(Tensors):
    """A chip's tensors as CANN registers them, with one dtype and format for each signature."""

    uncrossed: Tensors

    def signatures(self) -> list[Signature]:
        """The rows of the table; none where a tensor has no column."""
        return signatures_of(tensor for _, tensor in self.tensors())


def signatures_of(tensors: Iterable[Tensor]) -> list[Signature]:
    columns = [zip(tensor.dtype or (), tensor.format or (), strict=False) for tensor in tensors]
    return list(zip(*columns, strict=False))


def resolve(op: Op) -> dict[str, Table]:
    """The table of each chip. Chips with the same overrides share one object."""
    followed = follow(op)
    shared: dict[tuple[tuple[Tensor, ...], ...], Table] = {}
    tables = {}
    cells = 0
    for soc, chip in op.socs.items():
        key = (chip.inputs, chip.outputs)
        merged = shared[key].uncrossed if key in shared else _merge(followed.tensors, chip)
        size = _zipped_length(merged) * prod(len(words) for _, words in _crossed_lists(merged))
        cells += size * (len(merged.inputs) + len(merged.outputs))
        if size > limits.SIGNATURES:
            raise TooLargeError(soc, f"{soc} has more than the limit of {limits.SIGNATURES:,} signatures")
        if cells > limits.TABLE_CELLS:
            raise TooLargeError(soc, f"the chips' tables pass the limit of {limits.TABLE_CELLS:,} cells")
        if key not in shared:
            shared[key] = _cross(merged, followed.tracking, size)
        tables[soc] = shared[key]
    return tables


def follow(op: Tensors) -> Followed:
    """Resolve `Follow` in one pass, so that only an earlier follower can be followed in turn."""
    inputs = {tensor.name: tensor for tensor in op.inputs}
    done: dict[Side, dict[str, Tensor]] = {"inputs": inputs, "outputs": {t.name: t for t in op.outputs}}
    roots: dict[str, str] = {}
    tracking: dict[Slot, str] = {}
    for side, tensor in op.tensors():
        if tensor.follow not in inputs:
            continue
        root = roots.get(tensor.follow, tensor.follow)
        changes: dict[str, Any] = {"follow": root}
        for kind in filter(tensor.follows, WORDS):
            if zipped := getattr(inputs[root], kind):
                changes |= {kind: zipped, f"{kind}_list": None}
            elif crossed := getattr(inputs[root], f"{kind}_list"):
                changes |= {kind: None, f"{kind}_list": crossed[:1]}
                tracking[side, tensor.name, kind] = root
        done[side][tensor.name] = replace(tensor, **changes)
        if side == "inputs":
            roots[tensor.name] = root
    return Followed(Tensors(inputs=tuple(inputs.values()), outputs=tuple(done["outputs"].values())), tracking)


def as_sets(op: Tensors) -> Tensors:
    """The tensors of an op without chips. Nothing is zipped or crossed, so `dtype` and `format` hold all it takes."""

    def plain(tensor: Tensor) -> Tensor:
        return replace(tensor, dtype=tensor.dtype or tensor.dtype_list, format=tensor.format or tensor.format_list)

    return follow(Tensors(inputs=tuple(map(plain, op.inputs)), outputs=tuple(map(plain, op.outputs)))).tensors


def override(own: Tensor, new: Tensor) -> Tensor:
    """An override replaces the tensor, but for a few settings that it can only change."""
    kept: dict[str, Any] = {key: getattr(own, key) for key in KEPT_BY_OVERRIDES if getattr(new, key) is None}
    if (own.format or own.format_list) and not (new.format or new.format_list or new.always_nd or own.value_depend):
        kept["format"] = ()  # the old formats are gone, yet they keep CANN from assuming ND
    return replace(new, **kept)


def zipped_lists(tensors: Tensors) -> Iterator[tuple[Slot, Column]]:
    """The lists that must have one length."""
    for side, tensor in tensors.tensors():
        if tensor.dtype and not (tensor.is_scalar and tensor.to):
            yield (side, tensor.name, "dtype"), tensor.dtype
        if tensor.format and not tensor.always_nd:
            yield (side, tensor.name, "format"), tensor.format


def _crossed_lists(tensors: Tensors) -> Iterator[tuple[Slot, Column]]:
    for side, tensor in tensors.tensors():
        if tensor.dtype_list and not (tensor.is_scalar and tensor.to):
            yield (side, tensor.name, "dtype"), tensor.dtype_list
        if tensor.format_list and not tensor.always_nd:
            yield (side, tensor.name, "format"), tensor.format_list


def _zipped_length(tensors: Tensors) -> int:
    lengths = {len(words) for _, words in zipped_lists(tensors)} or {1}
    return lengths.pop() if len(lengths) == 1 else 0


def _merge(own: Tensors, chip: Chip) -> Tensors:
    sides = {side: {tensor.name: tensor for tensor in own.side(side)} for side in SIDES}
    for side, tensor in chip.tensors():
        old = sides[side].get(tensor.name)
        sides[side][tensor.name] = override(old, tensor) if old else tensor
    return Tensors(inputs=tuple(sides["inputs"].values()), outputs=tuple(sides["outputs"].values()))


def _cross(merged: Tensors, tracking: Mapping[Slot, str], size: int) -> Table:
    # For each list, the entry that every signature takes. The zipped lists vary slowest, the last `*_list` fastest.
    stride = size // max(_zipped_length(merged), 1)
    zipped = [row // stride for row in range(size)]
    picks = {slot: zipped for slot, _ in zipped_lists(merged)}
    for slot, words in _crossed_lists(merged):
        stride //= len(words)
        picks[slot] = [row // stride % len(words) for row in range(size)]

    def pick(words: Column | None, rows: list[int]) -> Column | None:
        return tuple(words[row] for row in rows) if words and max(rows, default=0) < len(words) else None

    def columns(side: Side, tensor: Tensor, kind: Kind) -> tuple[Column | None, Column | None]:
        """A tensor's dtypes or formats, and the bin-query list that goes with them."""
        leader = tracking.get((side, tensor.name, kind))
        if kind == "dtype" and tensor.is_scalar:
            leader = tensor.to_input or leader
            if tensor.to_dtype:
                return (tensor.to_dtype,) * size, None
        source = merged.find("inputs", leader) if leader else None
        side, source = ("inputs", source) if source else (side, tensor)
        rows = picks.get((side, source.name, kind))
        for_bin = getattr(tensor, f"{kind}_for_bin_query")
        if rows is not None:
            return pick(getattr(source, kind) or getattr(source, f"{kind}_list"), rows), pick(for_bin, rows)
        if kind == "dtype":
            return ((source.to_dtype,) * size if source.to_dtype else None), None
        if source.always_nd:
            return ("ND",) * size, None
        return (None, None) if source.format == () else (("ND",) * size, pick(for_bin, [0] * size))

    def crossed(side: Side, tensor: Tensor) -> Tensor:
        dtypes, bin_dtypes = columns(side, tensor, "dtype")
        formats, bin_formats = columns(side, tensor, "format")
        return replace(
            tensor,
            dtype=dtypes,
            format=formats,
            dtype_list=None,
            format_list=None,
            dtype_for_bin_query=bin_dtypes,
            format_for_bin_query=bin_formats,
        )

    inputs, outputs = (tuple(crossed(side, tensor) for tensor in merged.side(side)) for side in SIDES)
    return Table(merged, inputs=inputs, outputs=outputs)
