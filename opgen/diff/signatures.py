"""Changes to the dtypes and formats that one chip or engine accepts."""

from collections.abc import Iterator
from dataclasses import replace

from opgen.base.words import count, listing
from opgen.diff.change import Delta
from opgen.diff.parameters import counterparts
from opgen.model import grid
from opgen.model.op import Tensor, Tensors
from opgen.model.resolve import Signature, Table, signatures_of
from opgen.model.terms import SIDES, WORD_KINDS, ListKey

_SECONDARY_LISTS = (ListKey.UNKNOWN_SHAPE_FORMAT, ListKey.DTYPE_FOR_BIN_QUERY, ListKey.FORMAT_FOR_BIN_QUERY)
_EXAMPLES = 3


def signature_changes(old: Tensors, new: Tensors) -> Iterator[Delta]:
    """Only the tensors that both versions have count, so that adding one does not change every signature."""
    before: list[Tensor] = []
    after: list[Tensor] = []
    for side in SIDES:
        for old_tensor, new_tensor in counterparts(old.side(side), new.side(side)):
            before.append(replace(old_tensor, name=new_tensor.name))
            after.append(new_tensor)

    has_signatures = isinstance(old, Table)  # on a CPU, each tensor only has a set of dtypes
    for verb, ours, theirs in (("removed", before, after), ("added", after, before)):
        messages = list(_unique_words(verb, ours, theirs))
        if has_signatures:
            messages += _unique_signatures(verb, ours, theirs)
        for message in messages:
            yield Delta("signature", message, breaking=verb == "removed")

    # A signature is as long as the op has tensors, so each gets a number, which is quick to look up for every tensor.
    numbers: dict[Signature, int] = {}
    old_rows = [numbers.setdefault(signature, len(numbers)) for signature in signatures_of(before)]
    new_rows = [numbers.setdefault(signature, len(numbers)) for signature in signatures_of(after)]
    if has_signatures:
        same_tensors = len(after) == len(old.inputs + old.outputs) == len(new.inputs + new.outputs)
        yield from _order_changes(old_rows, new_rows, same_tensors=same_tensors)
    for key in _SECONDARY_LISTS:
        changed = [
            new_tensor.name
            for old_tensor, new_tensor in zip(before, after, strict=True)
            if _secondary_list_differs(key, old_tensor, new_tensor, old_rows, new_rows)
        ]
        if changed:
            yield Delta("signature", f"{key} changed for {listing(dict.fromkeys(changed))}")


def _unique_words(verb: str, ours: list[Tensor], theirs: list[Tensor]) -> Iterator[str]:
    """The dtypes and formats that a tensor has in our version only."""
    for kind in WORD_KINDS:
        tensors_by_word: dict[str, dict[str, None]] = {}
        for tensor, other in zip(ours, theirs, strict=True):
            known = set(other.zipped(kind) or ())
            for word in tensor.zipped(kind) or ():
                if word not in known:
                    tensors_by_word.setdefault(word, {})[tensor.name] = None
        prefix = "format " if kind == "format" else ""
        for names, words in grid.tied({word: tuple(names) for word, names in tensors_by_word.items()}).items():
            yield f"{prefix}{', '.join(words)} {verb} for {', '.join(names)}"


def _unique_signatures(verb: str, ours: list[Tensor], theirs: list[Tensor]) -> Iterator[str]:
    """The combinations that their version lacks, although it has each of the dtypes and formats."""
    dtypes = [set(tensor.dtype or ()) for tensor in theirs]
    formats = [set(tensor.format or ()) for tensor in theirs]

    def has_known_parts(signature: Signature) -> bool:
        return all(dtype in dtypes[index] and fmt in formats[index] for index, (dtype, fmt) in enumerate(signature))

    def describe(signature: Signature) -> str:
        cells = []
        for index, (dtype, format_) in enumerate(signature):
            if len(formats[index]) > 1:
                cells.append(f"{ours[index].name}={dtype}/{format_}")
            elif len(dtypes[index]) > 1:
                cells.append(f"{ours[index].name}={dtype}")
        return f"({', '.join(cells)})"

    their_rows = set(signatures_of(theirs))
    rows = [row for row in dict.fromkeys(signatures_of(ours)) if row not in their_rows and has_known_parts(row)]
    if rows:
        yield f"{count(len(rows), 'signature')} {verb}: {listing(map(describe, rows), _EXAMPLES)}"


def _order_changes(old: list[int], new: list[int], *, same_tensors: bool) -> Iterator[Delta]:
    common = set(old) & set(new)
    old = [row for row in old if row in common]
    new = [row for row in new if row in common]
    if list(dict.fromkeys(old)) != list(dict.fromkeys(new)):
        yield Delta("signature", "signatures reordered")
    elif old != new and same_tensors:
        yield Delta("signature", "repeated signatures added or removed")


def _secondary_list_differs(
    key: ListKey, before: Tensor, after: Tensor, old_rows: list[int], new_rows: list[int]
) -> bool:
    """Whether the list has another entry for any signature that both versions have."""
    old, new = before.lists.get(key, ()), after.lists.get(key, ())
    if not (old or new) or (old == before.format and new == after.format):
        return False
    if len(old) != len(old_rows) or len(new) != len(new_rows):
        return old != new
    old_entries = dict(zip(old_rows, old, strict=True))
    new_entries = dict(zip(new_rows, new, strict=True))
    return any(new_entries.get(row, word) != word for row, word in old_entries.items())
