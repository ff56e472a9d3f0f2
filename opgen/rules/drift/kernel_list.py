"""Where a list of prebuilt kernels disagrees with its op."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from opgen.base.findings import Finding, OpgenError
from opgen.base.words import count, listing
from opgen.model.definition import Definition
from opgen.model.op import Tensor
from opgen.model.resolve import Signature, Table, signatures_of
from opgen.model.terms import SIDES, ParamType, Side
from opgen.model.vocabulary import SOC_ALIASES, dtype_bits
from opgen.rules.drift.common import HINT, compare_names, unreadable
from opgen.siblings.kernel_list import Kernel, KernelList, KernelTensor, read_kernel_list

_PLAIN_FORMATS = ("ND", "NCHW", "NHWC", "NCDHW", "NDHWC", "NCL")


class _Mismatch(NamedTuple):
    rule: str
    position: int  # of the tensor
    message: str


def kernel_list_drift(definition: Definition, folder: Path) -> Iterator[Finding]:
    for path in sorted(folder.glob("*/*_binary.json")):
        try:
            kernel_list = read_kernel_list(path)
        except OpgenError as error:
            yield unreadable(error)
            continue
        if kernel_list.op_type == definition.op.type:
            yield from _compare(definition, kernel_list)


def _compare(definition: Definition, kernel_list: KernelList) -> Iterator[Finding]:
    folder_name = kernel_list.path.parent.name
    soc = folder_name if folder_name in definition.tables else SOC_ALIASES.get(folder_name, "")
    if soc not in definition.tables:
        place = definition.locate(("socs", next(iter(definition.tables))))
        message = f"there is a kernel list for {folder_name}, which the op lacks"
        yield Finding("kernel-list-soc", place, message, "add the chip, or remove the folder", kernel_list.locate())
        return
    table = definition.tables[soc]
    for side in SIDES:
        yield from _tensors(definition, soc, side, kernel_list)
    if all(len(kernel.sides[side]) == len(table.side(side)) for kernel in kernel_list.kernels for side in SIDES):
        yield from _signatures(definition, soc, kernel_list)


def _tensors(definition: Definition, soc: str, side: Side, kernel_list: KernelList) -> Iterator[Finding]:
    """One finding for each rule, at the first kernel that breaks it."""
    tensors = definition.tables[soc].side(side)
    reported = set()
    for kernel in kernel_list.kernels:
        for rule, position, message in _mismatches(side, tensors, kernel.sides[side], f"kernel list of {soc}"):
            if rule not in reported:
                reported.add(rule)
                where = ("socs", soc, side, tensors[min(position, len(tensors) - 1)].name) if tensors else ()
                yield Finding(rule, definition.locate(where), message, HINT, kernel_list.locate(kernel))


def _mismatches(
    side: Side, ours: Sequence[Tensor], theirs: Sequence[KernelTensor | None], other_file: str
) -> Iterator[_Mismatch]:
    our_names = [tensor.name for tensor in ours]
    their_names = []
    for position, listed in enumerate(theirs):
        if listed and listed.name:
            their_names.append(listed.name)
        else:  # an absent or unnamed tensor matches by its position
            their_names.append(our_names[position] if position < len(our_names) else "null")
    if difference := compare_names(side.noun, our_names, their_names, other_file):
        yield _Mismatch("kernel-list-names", difference.position, difference.message)

    for position, (tensor, listed) in enumerate(zip(ours, theirs, strict=False)):
        param_type = listed.param_type if listed else ParamType.OPTIONAL
        is_comparable = their_names[position] == tensor.name and param_type
        if is_comparable and tensor.param_type not in (param_type, ParamType.VIRTUAL):
            message = f"{side.noun} '{tensor.name}' is {tensor.param_type} here, but {param_type} in the {other_file}"
            yield _Mismatch("kernel-list-optionality", position, message)


def _signatures(definition: Definition, soc: str, kernel_list: KernelList) -> Iterator[Finding]:
    table = definition.tables[soc]
    lookup_keys = dict(zip(table.signatures(), _lookup_keys(table), strict=True))
    if not lookup_keys:
        return
    served: set[Signature] = set()
    unused: list[Kernel] = []
    for kernel in kernel_list.kernels:
        its_signatures = [row for row, key in lookup_keys.items() if _serves(kernel, row) or _serves(kernel, key)]
        served.update(its_signatures)
        if not its_signatures:
            unused.append(kernel)

    place = definition.locate(("socs", soc))
    if missing := [signature for signature in lookup_keys if signature not in served]:
        example = _example(table, missing[0], len(missing))
        message = f"{soc} has no kernel for {count(len(missing), 'signature')}: {example}"
        hint = "add the kernel, or remove the signature"
        yield Finding("kernel-list-missing", place, message, hint, kernel_list.locate())
    if unused:
        first = tuple((tensor.dtype, tensor.format) if tensor else ("none", "ND") for tensor in unused[0].tensors)
        message = f"{soc} has no signature for {count(len(unused), 'kernel')}: {_example(table, first, len(unused))}"
        hint = "add the signature, or remove the kernel"
        yield Finding("kernel-list-extra", place, message, hint, kernel_list.locate(unused[0]))


def _lookup_keys(table: Table) -> list[Signature]:
    """The signatures by which kernels are looked up. A bin-query list sends several signatures to one kernel."""
    tensors = []
    for _, tensor in table.tensors():
        dtypes = tensor.dtype_for_bin_query or tensor.dtype
        formats = tensor.format_for_bin_query or tensor.format
        tensors.append(replace(tensor, dtype=dtypes, format=formats))
    return signatures_of(tensors)


def _serves(kernel: Kernel, signature: Signature) -> bool:
    for tensor, (dtype, format_) in zip(kernel.tensors, signature, strict=True):
        if tensor and not (_accepts_dtype(tensor, dtype) and _accepts_format(tensor, format_)):
            return False
    return True


def _accepts_dtype(tensor: KernelTensor, dtype: str) -> bool:
    if tensor.dtype_match_mode == "DtypeByte":
        return dtype_bits(dtype) == dtype_bits(tensor.dtype)
    return dtype == tensor.dtype


def _accepts_format(tensor: KernelTensor, format_: str) -> bool:
    if format_ == tensor.format or tensor.format_match_mode == "FormatAgnostic":
        return True
    return tensor.format_match_mode == "FormatDefault" and format_ in _PLAIN_FORMATS


def _example(table: Table, signature: Signature, total: int) -> str:
    cells = []
    for (_, tensor), (dtype, format_) in zip(table.tensors(), signature, strict=True):
        cells.append(f"{tensor.name}={dtype}" if format_ == "ND" else f"{tensor.name}={dtype}/{format_}")
    return listing(cells) if total == 1 else f"the first is {listing(cells)}"
