"""Changes to the dtypes and formats that one chip or engine takes."""

from collections.abc import Iterator

from opgen.base.words import count, listing
from opgen.diff.change import Delta
from opgen.diff.parameters import counterparts
from opgen.model import grid
from opgen.model.op import Tensor, Tensors
from opgen.model.resolve import Signature, Table, signatures_of
from opgen.model.terms import SIDES
from opgen.model.vocabulary import WORDS

_SIDE_LISTS = ("unknown_shape_format", "dtype_for_bin_query", "format_for_bin_query")
_EXAMPLES = 3


def signature_changes(old: Tensors, new: Tensors) -> Iterator[Delta]:
    """Only the tensors that both versions have count, so that adding one does not change every signature."""
    before: list[Tensor] = []
    after: list[Tensor] = []
    for side in SIDES:
        was, now = ({tensor.name: tensor for tensor in view.side(side)} for view in (old, new))
        for name, its in counterparts(list(was), list(now)).items():
            before.append(was[name])
            after.append(now[its])
    names = [tensor.name for tensor in after]
    zipped = isinstance(old, Table)
    for verb, ours, theirs in (("removed", before, after), ("added", after, before)):
        for message in (*_words(verb, names, ours, theirs), *(_rows(verb, names, ours, theirs) if zipped else ())):
            yield Delta("signature", message, verb == "removed")
    if zipped:
        same_tensors = len(names) == len([*old.tensors()]) == len([*new.tensors()])
        yield from _order(signatures_of(before), signatures_of(after), same_tensors=same_tensors)
    for key in _SIDE_LISTS:
        if changed := [b.name for a, b in zip(before, after, strict=True) if _differs(key, a, b, before, after)]:
            yield Delta("signature", f"{key} changed for {listing(dict.fromkeys(changed))}")


def _words(verb: str, names: list[str], ours: list[Tensor], theirs: list[Tensor]) -> Iterator[str]:
    """The dtypes and formats that a tensor has in one version only."""
    for kind in WORDS:
        holders: dict[str, tuple[str, ...]] = {}
        for name, tensor, other in zip(names, ours, theirs, strict=True):
            for word in dict.fromkeys(getattr(tensor, kind) or ()):
                if word not in (getattr(other, kind) or ()) and name not in holders.get(word, ()):
                    holders[word] = (*holders.get(word, ()), name)
        for tensors, words in grid.tied(holders).items():
            yield f"{'format ' * (kind == 'format')}{', '.join(words)} {verb} for {', '.join(tensors)}"


def _rows(verb: str, names: list[str], ours: list[Tensor], theirs: list[Tensor]) -> Iterator[str]:
    """The combinations that one version lacks although it has each of their parts."""
    known = [(set(tensor.dtype or ()), set(tensor.format or ())) for tensor in theirs]
    others = set(signatures_of(theirs))
    rows = [
        row
        for row in dict.fromkeys(signatures_of(ours))
        if row not in others and all(d in ds and f in fs for (d, f), (ds, fs) in zip(row, known, strict=True))
    ]
    varying = [index for index, (dtypes, formats) in enumerate(known) if len(dtypes) > 1 or len(formats) > 1]

    def text(row: Signature) -> str:
        cells = (f"{names[i]}={row[i][0]}" + f"/{row[i][1]}" * (len(known[i][1]) > 1) for i in varying)
        return f"({', '.join(cells)})"

    if rows:
        yield f"{count(len(rows), 'signature')} {verb}: {listing(map(text, rows), _EXAMPLES)}"


def _order(old: list[Signature], new: list[Signature], *, same_tensors: bool) -> Iterator[Delta]:
    common = set(old) & set(new)
    was, now = ([row for row in rows if row in common] for rows in (old, new))
    if list(dict.fromkeys(was)) != list(dict.fromkeys(now)):
        yield Delta("signature", "signatures reordered")
    elif was != now and same_tensors:
        yield Delta("signature", "repeated signatures added or removed")


def _differs(key: str, was: Tensor, now: Tensor, before: list[Tensor], after: list[Tensor]) -> bool:
    """Whether a list that goes with the signatures says something else for any that both versions have."""
    old, new = getattr(was, key) or (), getattr(now, key) or ()
    if (old, new) == (was.format, now.format) or not (old or new):
        return False
    rows, later = signatures_of(before), signatures_of(after)
    if (len(old), len(new)) != (len(rows), len(later)):
        return old != new
    by_row = dict(zip(later, new, strict=True))
    return any(by_row.get(row, word) != word for row, word in dict(zip(rows, old, strict=True)).items())
