"""Where `op_host/config/<soc>/*_binary.json`, the list of prebuilt kernels, disagrees with its op."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from opgen.base import files, limits
from opgen.base.findings import Finding, Location, OpgenError
from opgen.base.words import count, listing
from opgen.model.definition import Definition
from opgen.model.op import Tensor
from opgen.model.resolve import Signature, Table, signatures_of
from opgen.model.terms import SIDES, Side
from opgen.model.vocabulary import canonical, dtype_bits
from opgen.rules.drift.common import HINT, names_fault, unreadable

_SAME_CHIP = {"ascend910_95": "ascend950", "ascend950": "ascend910_95"}
_PLAIN_FORMATS = ("ND", "NCHW", "NHWC", "NCDHW", "NDHWC", "NCL")
_ENTRY = re.compile(r'"bin_filename"')


class Slot(NamedTuple):
    """One tensor of a kernel."""

    name: str
    param_type: str
    dtype: str
    format: str
    by_size: bool  # it serves every dtype of the same width
    format_mode: str

    def serves(self, dtype: str, format_: str) -> bool:
        dtype_fits = dtype == self.dtype or (self.by_size and dtype_bits(dtype) == dtype_bits(self.dtype))
        by_default = self.format_mode == "FormatDefault" and format_ in _PLAIN_FORMATS
        return dtype_fits and (format_ == self.format or self.format_mode == "FormatAgnostic" or by_default)


class Kernel(NamedTuple):
    offset: int
    sides: dict[Side, list[Slot | None]]  # None for an optional tensor that it is built without

    def serves(self, signature: Signature) -> bool:
        slots = (slot for side in SIDES for slot in self.sides[side])
        return all(slot is None or slot.serves(*cell) for slot, cell in zip(slots, signature, strict=True))


class KernelList(NamedTuple):
    path: Path
    text: str
    kernels: list[Kernel]

    def at(self, offset: int = 0) -> Location:
        return Location.at_offset(self.path, self.text, offset)


def kernel_list_drift(definition: Definition, folder: Path) -> Iterator[Finding]:
    for path in sorted(folder.glob("*/*_binary.json")):
        try:
            listed = _read(path, definition.op.type)
        except OpgenError as error:
            yield unreadable(error)
            continue
        if listed is None:
            continue
        name = path.parent.name
        if soc := next((soc for soc in (name, _SAME_CHIP.get(name)) if soc in definition.tables), None):
            yield from _tensors(definition, soc, listed)
            if _fits(definition.tables[soc], listed):
                yield from _signatures(definition, soc, listed)
        else:
            message, hint = (
                f"there is a kernel list for {name}, which the op lacks",
                "add the chip, or remove the folder",
            )
            place = definition.locate(("socs", next(iter(definition.tables))))
            yield Finding("kernel-list-soc", place, message, hint, listed.at())


def _read(path: Path, op: str) -> KernelList | None:
    text = files.read_text(path, limits.KERNEL_LIST_BYTES)
    try:
        data = json.loads(text)
        if data["op_type"] != op:
            return None
        offsets = [match.start() for match in _ENTRY.finditer(text)]
        kernels = [
            Kernel(offset, {side: [_slot(item) for item in entry.get(side, ())] for side in SIDES})
            for entry, offset in zip(data["op_list"], offsets + [0] * len(data["op_list"]), strict=False)
        ]
    except json.JSONDecodeError as error:
        place = Location.at_offset(path, text, error.pos)
        raise OpgenError(Finding("unreadable-file", place, error.msg, "mend the JSON")) from None
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
        hint = "it has 'op_type' and 'op_list', and each kernel there has 'inputs' and 'outputs'"
        raise OpgenError(Finding("unreadable-file", Location(path), "this is no kernel list", hint)) from None
    return KernelList(path, text, kernels)


def _slot(written: Any) -> Slot | None:
    item = next(iter(written), None) if isinstance(written, list) else written  # a dynamic tensor is a list
    if not item:
        return None
    dtype, format_ = str(item["dtype"]), str(item.get("format", "ND"))
    return Slot(
        str(item.get("name", "")),
        str(item.get("paramType", "")),
        canonical("dtype", dtype) or dtype,
        canonical("format", format_) or format_,
        item.get("dtype_match_mode") == "DtypeByte",
        str(item.get("format_match_mode")),
    )


def _fits(table: Table, listed: KernelList) -> bool:
    return all(len(kernel.sides[side]) == len(table.side(side)) for kernel in listed.kernels for side in SIDES)


def _tensors(definition: Definition, soc: str, listed: KernelList) -> Iterator[Finding]:
    """One finding of each kind for each side, at the first kernel that has the fault."""
    for side in SIDES:
        tensors = definition.tables[soc].side(side)
        told = set()
        for kernel in listed.kernels:
            for rule, index, message in _side_faults(side, tensors, kernel.sides[side], f"kernel list of {soc}"):
                if rule not in told:
                    told.add(rule)
                    where = ("socs", soc, side, tensors[min(index, len(tensors) - 1)].name) if tensors else ()
                    yield Finding(rule, definition.locate(where), message, HINT, listed.at(kernel.offset))


def _side_faults(
    side: Side, tensors: Sequence[Tensor], slots: Sequence[Slot | None], other: str
) -> Iterator[tuple[str, int, str]]:
    ours = [tensor.name for tensor in tensors]
    theirs = [(slot and slot.name) or [*ours[index:], "null"][0] for index, slot in enumerate(slots)]
    if fault := names_fault(side.noun, ours, theirs, other):
        yield "kernel-list-names", *fault
    for index, (tensor, slot) in enumerate(zip(tensors, slots, strict=False)):
        kind = slot.param_type if slot else "optional"
        if theirs[index] == tensor.name and kind and tensor.param_type not in (kind, "virtual"):
            message = f"{side.noun} '{tensor.name}' is {tensor.param_type} here, but {kind} in the {other}"
            yield "kernel-list-optionality", index, message


def _signatures(definition: Definition, soc: str, listed: KernelList) -> Iterator[Finding]:
    table = definition.tables[soc]
    signatures = dict(zip(table.signatures(), _looked_up_as(table), strict=True))
    if not signatures:
        return
    names = [tensor.name for _, tensor in table.tensors()]
    place = definition.locate(("socs", soc))
    served = [{row for row, key in signatures.items() if k.serves(row) or k.serves(key)} for k in listed.kernels]
    if missing := [row for row in signatures if not any(row in rows for rows in served)]:
        message = f"{soc} has no kernel for {count(len(missing), 'signature')}: {_example(names, missing)}"
        yield Finding("kernel-list-missing", place, message, "add the kernel, or remove the signature", listed.at())
    if extra := [kernel for kernel, rows in zip(listed.kernels, served, strict=True) if not rows]:
        slots = (slot for side in SIDES for slot in extra[0].sides[side])
        row = tuple((slot.dtype, slot.format) if slot else ("none", "ND") for slot in slots)
        message = f"{soc} has no signature for {count(len(extra), 'kernel')}: {_example(names, [row] * len(extra))}"
        hint = "add the signature, or remove the kernel"
        yield Finding("kernel-list-extra", place, message, hint, listed.at(extra[0].offset))


def _looked_up_as(table: Table) -> list[Signature]:
    """The signatures by which kernels are found. A bin-query list sends several to one kernel."""
    return signatures_of(
        replace(t, dtype=t.dtype_for_bin_query or t.dtype, format=t.format_for_bin_query or t.format)
        for _, t in table.tensors()
    )


def _example(names: Sequence[str], rows: Sequence[Signature]) -> str:
    cells = zip(names, rows[0], strict=True)
    words = listing(f"{name}={dtype}" + f"/{format_}" * (format_ != "ND") for name, (dtype, format_) in cells)
    return words if len(rows) == 1 else f"the first is {words}"
