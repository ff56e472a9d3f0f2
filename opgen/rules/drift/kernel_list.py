"""Where a list of prebuilt kernels disagrees with its op."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from opgen.base import files
from opgen.base.findings import Finding, OpgenError
from opgen.base.words import listing, snake_case
from opgen.model.definition import Definition, Where
from opgen.model.op import Attr
from opgen.model.resolve import Signature, Table, signatures_of
from opgen.model.terms import SIDES, ParamType
from opgen.model.vocabulary import DTYPES, SOC_ALIASES, dtype_bits
from opgen.rules.drift.common import HINT, compare_names, unreadable
from opgen.rules.drift.matching import ANY, Choice, Pattern, SignatureIndex, explain, pattern_of
from opgen.siblings.kernel_list import Kernel, KernelList, KernelTensor, read_kernel_list

_SUFFIX = "_binary.json"
_PLAIN_FORMATS = frozenset({"ND", "NCHW", "NHWC", "NCDHW", "NDHWC", "NCL"})


class _Mismatch(NamedTuple):
    rule: str
    message: str  # names no chip, so that it is the same for all chips that have this mismatch
    here: Where
    kernel: Kernel | None = None
    hint: str = HINT


def kernel_list_drift(definition: Definition, op_folder: Path) -> Iterator[Finding]:
    """One finding for each mismatch, which names all the chips that have it."""
    file_names = _file_names(definition, op_folder)
    findings: dict[str, Finding] = {}
    chips: dict[str, list[str]] = {}
    for path in _candidates(op_folder / "op_host" / "config", file_names):
        try:
            kernel_list = read_kernel_list(path)
        except OpgenError as error:
            if path.name.endswith(_SUFFIX):
                yield unreadable(error)
            continue
        for rule, message, here, kernel, hint in _compare(definition, kernel_list, file_names):
            if message not in findings:
                findings[message] = Finding(rule, definition.locate(here), message, hint, kernel_list.locate(kernel))
            chips.setdefault(message, []).append(path.parent.name)
    for message, finding in findings.items():
        yield replace(finding, message=f"{message} ({listing(dict.fromkeys(chips[message]))})")


def _file_names(definition: Definition, op_folder: Path) -> list[str]:
    """The names under which the build finds a list. The first is CMake's, which is the name of the op's folder."""
    if definition.path.parent == op_folder and not (op_folder / "CMakeLists.txt").is_file():
        stems = [definition.name]  # a folder of specs is not named after an op
    else:
        stems = [files.real(op_folder).name]
    # The script that compiles the kernels also searches by the name of the kernel's source file.
    for chip in definition.op.socs.values():
        source = chip.config.get("opFile.value") or snake_case(definition.op.type)
        stems.append(source.removesuffix("_apt").removesuffix("_910b"))
    return [stem + _SUFFIX for stem in dict.fromkeys(stems)]


def _has_list(folder: Path, file_names: Sequence[str]) -> bool:
    return any(os.path.isfile(folder / name) for name in file_names)  # it never raises


def _candidates(config: Path, file_names: Sequence[str]) -> Iterator[Path]:
    """Other JSON files are tuning data. They are read only where a list may have been given the wrong name."""
    for path in sorted(config.glob("*/*.json")):
        if path.name.endswith(_SUFFIX) or not _has_list(path.parent, file_names):
            yield path


def _compare(definition: Definition, kernel_list: KernelList, file_names: Sequence[str]) -> Iterator[_Mismatch]:
    op, path = definition.op, kernel_list.path
    if kernel_list.op_type != op.type:
        # A list under another name may belong to another op in the same folder.
        if path.name.removesuffix(_SUFFIX) in (definition.name, snake_case(op.type)):
            message = f"the op is {op.type} here, but {kernel_list.op_type} in the kernel list"
            yield _Mismatch("kernel-list-op-type", message, ())
        return
    if not _has_list(path.parent, file_names):
        message = f"CMake looks for the kernel list {file_names[0]}, and will not find {path.name}"
        hint = "rename the file, or remove it if the kernels should be derived from the def"
        yield _Mismatch("kernel-list-file-name", message, (), hint=hint)

    soc = path.parent.name if path.parent.name in op.socs else SOC_ALIASES.get(path.parent.name, "")
    if soc not in op.socs:
        message = "there is a kernel list for a chip that the op does not support"
        hint = "add the chip, or remove the folder"
        yield _Mismatch("kernel-list-soc", message, ("socs", next(iter(op.socs))), hint=hint)
        return
    table = definition.tables[soc]
    kernels = kernel_list.kernels
    yield from _first_of_each_rule(_tensors(soc, table, kernels))
    yield from _first_of_each_rule(_attrs(op.attrs, kernels))
    if _are_aligned(table, kernels):
        yield from _signatures(soc, table, kernels)


def _first_of_each_rule(mismatches: Iterable[_Mismatch]) -> Iterable[_Mismatch]:
    first: dict[str, _Mismatch] = {}
    for mismatch in mismatches:
        first.setdefault(mismatch.rule, mismatch)
    return first.values()


def _filled(ours: Sequence[str], theirs: Iterable[str]) -> list[str]:
    """Their names, where an absent or unnamed entry matches by its position."""
    by_position = dict(enumerate(ours))
    return [name or by_position.get(position, "null") for position, name in enumerate(theirs)]


def _tensors(soc: str, table: Table, kernels: Sequence[Kernel]) -> Iterator[_Mismatch]:
    for kernel in kernels:
        yield from _tensor_names(soc, table, kernel)
        yield from _param_types(soc, table, kernel)


def _tensor_names(soc: str, table: Table, kernel: Kernel) -> Iterator[_Mismatch]:
    differences = []
    for side in SIDES:
        ours = [tensor.name for tensor in table.side(side)]
        theirs = _filled(ours, (tensor.name if tensor else "" for tensor in kernel.side(side)))
        if difference := compare_names(("socs", soc, side), ours, theirs, "kernel list"):
            differences.append(difference)
    if differences:
        message = "; ".join(difference.message for difference in differences)
        yield _Mismatch("kernel-list-names", message, differences[0].here, kernel)


def _param_types(soc: str, table: Table, kernel: Kernel) -> Iterator[_Mismatch]:
    for side in SIDES:
        for tensor, listed in zip(table.side(side), kernel.side(side), strict=False):
            if listed and listed.name not in ("", tensor.name):
                continue
            theirs = listed.param_type if listed else ParamType.OPTIONAL
            if theirs and tensor.param_type not in (theirs, ParamType.VIRTUAL):
                message = f"{side.noun} '{tensor.name}' is {tensor.param_type} here, but {theirs} in the kernel list"
                yield _Mismatch("kernel-list-optionality", message, ("socs", soc, side, tensor.name), kernel)


def _attrs(attrs: Sequence[Attr], kernels: Sequence[Kernel]) -> Iterator[_Mismatch]:
    ours = [attr.name for attr in attrs]
    for kernel in kernels:
        if kernel.attrs is None:
            continue
        theirs = _filled(ours, (attr.name for attr in kernel.attrs))
        if difference := compare_names(("attrs",), ours, theirs, "kernel list"):
            yield _Mismatch("kernel-list-attrs", difference.message, difference.here, kernel)
            return
        for attr, listed in zip(attrs, kernel.attrs, strict=True):
            if listed.spelling and listed.type is not attr.type.registered:
                their_type = listed.type or f"the unknown type '{listed.spelling}'"
                message = f"attribute '{attr.name}' has the type {attr.type} here, but {their_type} in the kernel list"
                yield _Mismatch("kernel-list-attrs", message, ("attrs", attr.name, "type"), kernel)


def _are_aligned(table: Table, kernels: Sequence[Kernel]) -> bool:
    """Whether each kernel has the op's tensors in the op's order. A tensor may have been renamed."""
    for side in SIDES:
        positions = {tensor.name: position for position, tensor in enumerate(table.side(side))}
        for tensors in {kernel.side(side) for kernel in kernels}:
            if len(tensors) != len(positions):
                return False
            for position, tensor in enumerate(tensors):
                if tensor and positions.get(tensor.name, position) != position:
                    return False
    return True


def _signatures(soc: str, table: Table, kernels: Sequence[Kernel]) -> Iterator[_Mismatch]:
    signatures = table.signatures()
    if not signatures:
        return
    indexes = [SignatureIndex(signatures)]
    if any(tensor.dtype_for_bin_query or tensor.format_for_bin_query for _, tensor in table.tensors()):
        indexes.append(SignatureIndex(_lookup_keys(table)))
    patterns = {kernel: _pattern(kernel) for kernel in kernels}
    served = 0
    unused = []
    for kernel, pattern in patterns.items():
        matches = 0
        for index in indexes:
            matches |= index.matches(pattern)
        served |= matches
        if not matches:
            unused.append(kernel)
    unserved = [signature for number, signature in enumerate(signatures) if not served >> number & 1]

    here = ("socs", soc)
    extra = None
    if unused:
        extra = explain(table, (patterns[kernel] for kernel in unused), list(map(pattern_of, signatures)))
    if unserved:
        missing = explain(table, map(pattern_of, unserved), list(patterns.values()))
        message = f"no kernel has {missing.text}"
        if extra and extra.columns & missing.columns:  # the kernels are there, with a wrong dtype or format
            yield _Mismatch("kernel-list-missing", f"{message}; only the kernel list has {extra.text}", here, unused[0])
            return
        yield _Mismatch("kernel-list-missing", message, here, hint="add the kernel, or remove the signature")
    if extra:
        hint = "add the signature, or remove the kernel"
        yield _Mismatch("kernel-list-extra", f"only the kernel list has {extra.text}", here, unused[0], hint)


def _lookup_keys(table: Table) -> list[Signature]:
    """The signatures by which kernels are looked up. A bin-query list sends several signatures to one kernel."""
    tensors = []
    for _, tensor in table.tensors():
        dtypes = tensor.dtype_for_bin_query or tensor.dtype
        formats = tensor.format_for_bin_query or tensor.format
        tensors.append(replace(tensor, dtype=dtypes, format=formats))
    return signatures_of(tensors)


def _pattern(kernel: Kernel) -> Pattern:
    return tuple(choice for tensor in kernel.inputs + kernel.outputs for choice in _choices(tensor))


@lru_cache(maxsize=1024)
def _choices(tensor: KernelTensor | None) -> Pattern:
    """The dtypes and the formats that a kernel accepts for one tensor."""
    if tensor is None:
        return (ANY, ANY)
    dtype, format_ = Choice.exactly(tensor.dtype), Choice.exactly(tensor.format)
    if tensor.dtype_match_mode == "DtypeByte" and (bits := dtype_bits(tensor.dtype)):
        same_width = frozenset(other for other in DTYPES if dtype_bits(other) == bits)
        dtype = Choice(tensor.dtype, same_width | {tensor.dtype})
    if tensor.format_match_mode == "FormatAgnostic":
        format_ = ANY
    elif tensor.format_match_mode == "FormatDefault":
        format_ = Choice(tensor.format, _PLAIN_FORMATS | {tensor.format})
    return (dtype, format_)
