"""Compute what CANN's runtime registers for an op on each chip.

It applies `Follow`, then the overrides, and then combines the lists. `dtype` and `format` lists are "zipped": they are
read side by side, so entry i of each list is signature i. `dtype_list` and `format_list` are "crossed": every
combination of their entries with those signatures is registered.

Each step copies the runtime's behaviour, quirks included, and gives an answer for a broken op too. The rules say
whether it is broken.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from math import prod
from typing import NamedTuple

from opgen.base import limits
from opgen.model.op import Chip, Column, Op, Tensor, Tensors
from opgen.model.terms import SIDES, WORD_KINDS, ListKey, Side, WordKind


class DtypeAndFormat(NamedTuple):
    dtype: str
    format: str


Signature = tuple[DtypeAndFormat, ...]  # one for each tensor, inputs first

_shared_pair = cache(DtypeAndFormat)  # a large table has many cells, but few different ones


class ListId(NamedTuple):
    """Names the dtypes or the formats of one tensor."""

    side: Side
    tensor: str
    kind: WordKind


class TableTooLargeError(Exception):
    """A chip's table would exceed a limit."""

    def __init__(self, soc: str, message: str) -> None:
        super().__init__(message)
        self.soc = soc


class Followed(NamedTuple):
    """The op's tensors once each follower has the lists of the input that it follows."""

    tensors: Tensors
    tracking: Mapping[ListId, str]  # followers of a crossed list, with the input that they copy after crossing


@dataclass(frozen=True)
class Table(Tensors):
    """A chip's tensors as CANN registers them, with one dtype and format for each signature."""

    uncrossed: Tensors
    size: int  # the number of signatures that the lists give; 0 if the zipped lists differ in length

    def signatures(self) -> Sequence[Signature]:
        """The rows of the table. There are none if a tensor has no dtypes."""
        return self._signatures

    @cached_property
    def _signatures(self) -> list[Signature]:
        return signatures_of(self.inputs + self.outputs)


def signatures_of(tensors: Iterable[Tensor]) -> list[Signature]:
    columns = [map(_shared_pair, tensor.dtype or (), tensor.format or ()) for tensor in tensors]
    return list(zip(*columns, strict=False))


def resolve(op: Op) -> dict[str, Table]:
    """The table of each chip. Chips with the same overrides share one object."""
    followed = follow(op)
    by_overrides: dict[tuple[tuple[Tensor, ...], ...], _Crossing] = {}
    tables = {}
    cells = 0
    for soc, chip in op.socs.items():
        overrides = (chip.inputs, chip.outputs)
        if (crossing := by_overrides.get(overrides)) is None:
            crossing = by_overrides[overrides] = _Crossing(_merge(followed.tensors, chip), followed.tracking)
        cells += crossing.size * len(crossing.merged.tensors())
        if crossing.size > limits.SIGNATURES:
            raise TableTooLargeError(soc, f"{soc} has more than the limit of {limits.SIGNATURES:,} signatures")
        if cells > limits.TABLE_CELLS:
            raise TableTooLargeError(soc, f"the chips' tables exceed the limit of {limits.TABLE_CELLS:,} cells")
        tables[soc] = crossing.table
    return tables


def follow(op: Tensors) -> Followed:
    """Resolve `Follow` in one pass, as CANN does. A follower can therefore be followed only by a later tensor."""
    resolved = {side: {tensor.name: tensor for tensor in op.side(side)} for side in SIDES}
    inputs = resolved[Side.INPUTS]
    roots: dict[str, str] = {}  # for each input that follows another, the start of its chain
    tracking: dict[ListId, str] = {}
    for side, tensor in op.tensors():
        if tensor.follow not in inputs:
            continue
        root = inputs[roots.get(tensor.follow, tensor.follow)]
        follower = replace(tensor, follow=root.name)
        for kind in filter(tensor.follows, WORD_KINDS):
            follower = _with_lists_of(root, follower, kind)
            if root.crossed(kind) and not root.zipped(kind):
                tracking[ListId(side, tensor.name, kind)] = root.name
        resolved[side][tensor.name] = follower
        if side is Side.INPUTS:
            roots[tensor.name] = root.name
    return Followed(_from_names(resolved), tracking)


def _with_lists_of(root: Tensor, follower: Tensor, kind: WordKind) -> Tensor:
    zipped_key, crossed_key = ListKey(kind), ListKey(f"{kind}_list")
    if zipped := root.zipped(kind):
        variables = {key: name for key, name in follower.variables.items() if key is not zipped_key}
        if zipped_key in root.variables:
            variables[zipped_key] = root.variables[zipped_key]
        return replace(follower, variables=variables).with_list(zipped_key, zipped).with_list(crossed_key, None)
    if crossed := root.crossed(kind):
        # One entry, so that the follower does not multiply the signatures again.
        return follower.with_list(zipped_key, None).with_list(crossed_key, crossed[:1])
    return follower


def as_sets(op: Tensors) -> Tensors:
    """The tensors of an op without chips. Nothing is zipped or crossed: `dtype` and `format` hold all it accepts."""

    def merged(tensor: Tensor) -> Tensor:
        return replace(tensor, dtype=tensor.dtype or tensor.dtype_list, format=tensor.format or tensor.format_list)

    return follow(Tensors(inputs=tuple(map(merged, op.inputs)), outputs=tuple(map(merged, op.outputs)))).tensors


# An override resets a tensor, except for its `value_depend` and these lists. It can change those, but not remove them.
LISTS_KEPT_BY_OVERRIDES = (ListKey.UNKNOWN_SHAPE_FORMAT, ListKey.DTYPE_FOR_BIN_QUERY, ListKey.FORMAT_FOR_BIN_QUERY)


def override(own: Tensor, new: Tensor) -> Tensor:
    """The op's own tensor after a chip has overridden it."""
    result = new
    if new.value_depend is None and own.value_depend is not None:
        result = replace(result, value_depend=own.value_depend)
    for key in LISTS_KEPT_BY_OVERRIDES:
        if new.list_of(key) is None:
            result = result.with_list(key, own.list_of(key))
    if (own.format or own.format_list) and not (result.format or result.format_list or result.always_nd):
        result = replace(result, format=())  # the old formats are gone, but they still stop CANN from assuming ND
    return result


def zipped_lists(tensors: Tensors) -> dict[ListId, Column]:
    """The lists that must all have the same length."""
    return _lists_in_effect(tensors, Tensor.zipped)


def _lists_in_effect(tensors: Tensors, list_of: Callable[[Tensor, WordKind], Column | None]) -> dict[ListId, Column]:
    lists = {}
    for side, tensor in tensors.tensors():
        if (dtypes := list_of(tensor, "dtype")) and not (tensor.to and tensor.is_scalar):
            lists[ListId(side, tensor.name, "dtype")] = dtypes
        if (formats := list_of(tensor, "format")) and not tensor.always_nd:
            lists[ListId(side, tensor.name, "format")] = formats
    return lists


def _merge(own: Tensors, chip: Chip) -> Tensors:
    if not (chip.inputs or chip.outputs):
        return own
    merged = {side: {tensor.name: tensor for tensor in own.side(side)} for side in SIDES}
    for side, tensor in chip.tensors():
        old = merged[side].get(tensor.name)
        merged[side][tensor.name] = override(old, tensor) if old else tensor
    return _from_names(merged)


def _from_names(tensors: Mapping[Side, Mapping[str, Tensor]]) -> Tensors:
    return Tensors(inputs=tuple(tensors[Side.INPUTS].values()), outputs=tuple(tensors[Side.OUTPUTS].values()))


class _Columns(NamedTuple):
    """A tensor's dtypes or formats with one entry per signature, and the bin-query list that goes with them."""

    words: Column | None
    for_bin_query: Column | None = None


class _Crossing:
    """Expands a chip's lists into `size` signatures. Zipped lists vary slowest, and the last crossed list fastest."""

    def __init__(self, merged: Tensors, tracking: Mapping[ListId, str]) -> None:
        self.merged = merged
        self.tracking = tracking
        self.zipped = zipped_lists(merged)
        self.crossed = _lists_in_effect(merged, Tensor.crossed)
        lengths = set(map(len, self.zipped.values()))
        self.zipped_length = 0 if len(lengths) > 1 else max(lengths, default=1)
        self.size = self.zipped_length * prod(map(len, self.crossed.values()))

    @cached_property
    def table(self) -> Table:
        inputs = tuple(self._tensor(Side.INPUTS, tensor) for tensor in self.merged.inputs)
        outputs = tuple(self._tensor(Side.OUTPUTS, tensor) for tensor in self.merged.outputs)
        return Table(self.merged, self.size, inputs=inputs, outputs=outputs)

    @cached_property
    def indices(self) -> dict[ListId, tuple[int, ...]]:
        """For each list, the index of the entry that each signature takes."""
        stride = self.size // max(self.zipped_length, 1)
        indices = dict.fromkeys(self.zipped, tuple(row // stride for row in range(self.size)))
        for list_id, words in self.crossed.items():
            stride //= len(words)
            indices[list_id] = tuple(row // stride % len(words) for row in range(self.size))
        return indices

    def _tensor(self, side: Side, tensor: Tensor) -> Tensor:
        if self.size and not (self.crossed or self.tracking) and _is_complete(tensor):
            return tensor
        dtypes, formats = self._columns(side, tensor, "dtype"), self._columns(side, tensor, "format")
        return replace(
            tensor,
            dtype=dtypes.words,
            format=formats.words,
            dtype_list=None,
            format_list=None,
            dtype_for_bin_query=dtypes.for_bin_query,
            format_for_bin_query=formats.for_bin_query,
        )

    def _columns(self, side: Side, tensor: Tensor, kind: WordKind) -> _Columns:
        leader = self.tracking.get(ListId(side, tensor.name, kind))
        if kind == "dtype" and tensor.is_scalar:
            if tensor.to_dtype:
                return _Columns((tensor.to_dtype,) * self.size)
            leader = tensor.to_input or leader
        source = tensor
        if leader and (leading_input := self.merged.find(Side.INPUTS, leader)):
            side, source = Side.INPUTS, leading_input

        indices = self.indices.get(ListId(side, source.name, kind))
        if indices is not None:
            words = source.zipped(kind) or source.crossed(kind)
            return _Columns(_pick(words, indices), _pick(tensor.for_bin_query(kind), indices))
        if kind == "dtype":
            return _Columns((source.to_dtype,) * self.size if source.to_dtype else None)
        if source.always_nd:
            return _Columns(("ND",) * self.size)
        if source.format == ():
            return _Columns(None)
        return _Columns(("ND",) * self.size, _pick(tensor.format_for_bin_query, (0,) * self.size))


def _is_complete(tensor: Tensor) -> bool:
    """Whether CANN takes its dtypes and formats as they are, if nothing is crossed."""
    others = (tensor.dtype_list, tensor.format_list, tensor.dtype_for_bin_query, tensor.format_for_bin_query)
    return bool(tensor.dtype and tensor.format) and not tensor.always_nd and others == (None, None, None, None)


def _pick(words: Column | None, indices: tuple[int, ...]) -> Column | None:
    if not words or max(indices, default=0) >= len(words):
        return None
    return tuple([words[index] for index in indices])
