"""Rules about dtype and format lists, and the signatures that they make."""

from opgen.base.words import count, listing
from opgen.model.definition import Definition
from opgen.model.grid import most_common
from opgen.model.resolve import Signature, zipped_lists
from opgen.model.terms import WORD_KINDS, Side
from opgen.rules.problem import Chips, Problem, Problems, each_table


def declared_lists(definition: Definition) -> Problems:
    for declared in definition.op.declared:
        tensor = declared.tensor
        for kind in WORD_KINDS:
            zipped, crossed = tensor.zipped(kind), tensor.crossed(kind)
            if zipped and crossed:
                message = f"'{tensor.name}' has both {kind} and {kind}_list"
                hint = f"keep {kind} for one entry per signature, or {kind}_list to combine with every signature"
                yield Problem("rival-lists", declared.where(f"{kind}_list"), message, hint)
            elif crossed and len(set(crossed)) < len(crossed):
                message = f"the {kind}_list of '{tensor.name}' repeats {most_common(crossed)}"
                hint = "list each entry only once"
                yield Problem("repeated-list-entry", declared.where(f"{kind}_list"), message, hint)
            for_bin, words = tensor.for_bin_query(kind), zipped or crossed
            if for_bin and words and len(for_bin) != len(words):
                message = f"'{tensor.name}' has {count(len(words), kind)}, but {len(for_bin)} for the bin query"
                hint = f"give the bin query one entry for each {kind}"
                yield Problem("bin-query-length", declared.where(f"{kind}_for_bin_query"), message, hint)


def tables(definition: Definition) -> Problems:
    for chips in each_table(definition):
        if broken := [*_unequal_lengths(chips), *_missing_lists(chips)]:
            yield from broken
        else:
            yield from _unknown_shape_formats(chips)
            yield from _repeated_signatures(chips)
            yield from _in_place(chips)


def _unequal_lengths(chips: Chips) -> Problems:
    if chips.table.size:
        return
    lengths = {list_id: len(words) for list_id, words in zipped_lists(chips.table.uncrossed).items()}
    usual = most_common(lengths.values())
    example = next(list_id for list_id, length in lengths.items() if length == usual)
    reported = set()
    for (side, name, kind), length in lengths.items():
        if length != usual and (side, name) not in reported:
            reported.add((side, name))
            message = f"{side.noun} '{name}' has {count(length, kind)}{chips.on}"
            message += f", but '{example.tensor}' has {count(usual, example.kind)}"
            hint = f"give it one {kind} for each of the {count(usual, 'signature')}"
            yield Problem("unequal-lengths", chips.where(side, name, kind), message, hint)


def _missing_lists(chips: Chips) -> Problems:
    for side, tensor in chips.table.uncrossed.tensors():
        if not (tensor.dtype or tensor.dtype_list or tensor.to or tensor.follows("dtype")):
            message = f"{side.noun} '{tensor.name}' has no dtype{chips.on}"
            hint = "give it dtypes, or make it follow an input; an override does not inherit them"
            yield Problem("missing-dtype", chips.where(side, tensor.name), message, hint)
        elif tensor.format == () and not tensor.follow:
            message = f"the override of '{tensor.name}' loses its formats{chips.on}"
            yield Problem("missing-format", chips.where(side, tensor.name), message, "set them again in the override")


def _unknown_shape_formats(chips: Chips) -> Problems:
    for side, tensor in chips.table.tensors():
        formats = tensor.unknown_shape_format
        if formats and tensor.dtype and len(formats) != len(tensor.dtype):
            message = f"'{tensor.name}' has {count(len(formats), 'unknown-shape format')}"
            message += f" for {count(len(tensor.dtype), 'signature')}{chips.on}"
            hint = "CANN does not expand this list: give one for each signature, or none"
            where = chips.where(side, tensor.name, "unknown_shape_format")
            yield Problem("unknown-shape-format-length", where, message, hint)


def _repeated_signatures(chips: Chips) -> Problems:
    first_numbers: dict[Signature, int] = {}
    repeats = []
    for number, signature in enumerate(chips.table.signatures(), 1):
        first = first_numbers.setdefault(signature, number)
        if first != number:
            repeats.append(f"signature {number} repeats signature {first}")
    if not repeats:
        return
    message = repeats[0] + chips.on
    if len(repeats) > 1:
        message += f" ({len(repeats)} duplicates in total)"
    side, tensor = chips.table.tensors()[0]
    hint = "remove the duplicates, or fix the entry that should be different; 'opgen show' numbers the signatures"
    yield Problem("repeated-signature", chips.where(side, tensor.name, "dtype"), message, hint)


def _in_place(chips: Chips) -> Problems:
    for output in chips.table.outputs:
        source = chips.table.find(Side.INPUTS, output.name)
        if source and source.dtype and output.dtype and source.dtype != output.dtype:
            pairs = dict.fromkeys(f"{a} to {b}" for a, b in zip(source.dtype, output.dtype, strict=False) if a != b)
            message = f"'{output.name}' is written in place, but its dtype changes{chips.on}: {listing(pairs, 3)}"
            hint = "give the output the input's dtypes, or a different name"
            yield Problem("in-place-mismatch", chips.where(Side.OUTPUTS, output.name, "dtype"), message, hint)


RULES = (declared_lists, tables)
