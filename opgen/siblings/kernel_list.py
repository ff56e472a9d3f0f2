"""`op_host/config/<soc>/*_binary.json`, which lists the prebuilt kernels of an op."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from opgen.base import files, limits
from opgen.base.findings import Finding, Location, OpgenError
from opgen.model.terms import SIDES, Side
from opgen.model.vocabulary import canonical

_KERNEL_START = re.compile(r'"bin_filename"')


class KernelTensor(NamedTuple):
    name: str
    param_type: str
    dtype: str
    format: str
    dtype_match_mode: str
    format_match_mode: str


class Kernel(NamedTuple):
    offset: int  # in the text of the list
    sides: dict[Side, list[KernelTensor | None]]  # None is an optional tensor that the kernel is built without

    @property
    def tensors(self) -> list[KernelTensor | None]:
        return self.sides[Side.INPUTS] + self.sides[Side.OUTPUTS]


class KernelList(NamedTuple):
    path: Path
    text: str
    op_type: str
    kernels: list[Kernel]

    def locate(self, kernel: Kernel | None = None) -> Location:
        return Location.at_offset(self.path, self.text, kernel.offset if kernel else 0)


def read_kernel_list(path: Path) -> KernelList:
    text = files.read_text(path, limits.KERNEL_LIST_BYTES)
    offsets = (match.start() for match in _KERNEL_START.finditer(text))
    try:
        data = json.loads(text)
        return KernelList(path, text, data["op_type"], [_kernel(entry, next(offsets, 0)) for entry in data["op_list"]])
    except json.JSONDecodeError as error:
        place = Location.at_offset(path, text, error.pos)
        raise OpgenError(Finding("unreadable-file", place, error.msg, "fix the JSON")) from None
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
        hint = "a kernel list has 'op_type' and 'op_list', and each kernel in it has 'inputs' and 'outputs'"
        raise OpgenError(Finding("unreadable-file", Location(path), "this is not a kernel list", hint)) from None


def _kernel(entry: Any, offset: int) -> Kernel:
    return Kernel(offset, {side: [_tensor(item) for item in entry.get(side, ())] for side in SIDES})


def _tensor(written: Any) -> KernelTensor | None:
    if isinstance(written, list):  # a dynamic tensor
        written = written[0] if written else None
    if not written:
        return None
    dtype, format_ = str(written["dtype"]), str(written.get("format", "ND"))
    return KernelTensor(
        name=str(written.get("name", "")),
        param_type=str(written.get("paramType", "")),
        dtype=canonical("dtype", dtype) or dtype,
        format=canonical("format", format_) or format_,
        dtype_match_mode=str(written.get("dtype_match_mode", "")),
        format_match_mode=str(written.get("format_match_mode", "")),
    )
