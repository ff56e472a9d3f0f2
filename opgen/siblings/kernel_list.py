"""`op_host/config/<soc>/*_binary.json`, which lists the prebuilt kernels of an op."""

import json
import re
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from opgen.base import files, limits
from opgen.base.findings import Finding, Location, OpgenError
from opgen.model.terms import AttrType, Side
from opgen.model.vocabulary import canonical

_KERNEL_START = re.compile(r'"bin_filename"')
_OP_TYPE = re.compile(r'"op_type"')
# By spelling, in lower case and without underscores.
_ATTR_TYPES = {type_.replace("_", ""): type_.registered for type_ in AttrType} | {
    "int32": AttrType.INT,
    "int64": AttrType.INT,
    "uint32": AttrType.INT,
    "float32": AttrType.FLOAT,
    "str": AttrType.STRING,
}


class KernelTensor(NamedTuple):
    name: str
    param_type: str
    dtype: str
    format: str
    dtype_match_mode: str
    format_match_mode: str


class KernelAttr(NamedTuple):
    name: str
    type: AttrType | None  # None if it is not stated, or is spelled in an unknown way
    spelling: str = ""  # of the type


class Kernel(NamedTuple):
    inputs: tuple[KernelTensor | None, ...]  # None is an optional tensor that the kernel is built without
    outputs: tuple[KernelTensor | None, ...]
    attrs: tuple[KernelAttr, ...] | None  # None if the kernel has no such key

    def side(self, side: Side) -> tuple[KernelTensor | None, ...]:
        return self.inputs if side is Side.INPUTS else self.outputs


class KernelList(NamedTuple):
    path: Path
    text: str
    op_type: str
    kernels: list[Kernel]

    def locate(self, kernel: Kernel | None = None) -> Location:
        """The place of a kernel, or else of `op_type`."""
        if kernel is None:
            match = _OP_TYPE.search(self.text)
        else:
            match = next(islice(_KERNEL_START.finditer(self.text), self.kernels.index(kernel), None), None)
        return Location.at_offset(self.path, self.text, match.start() if match else 0)


def read_kernel_list(path: Path) -> KernelList:
    text = files.read_text(path, limits.DATA_FILE_BYTES)
    try:
        data = json.loads(text)
        return KernelList(path, text, str(data["op_type"]), [_kernel(entry) for entry in data["op_list"]])
    except json.JSONDecodeError as error:
        place = Location.at_offset(path, text, error.pos)
        raise OpgenError(Finding("unreadable-file", place, error.msg, "fix the JSON")) from None
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
        hint = "a kernel list has 'op_type' and 'op_list', and each kernel in it has 'inputs' and 'outputs'"
        raise OpgenError(Finding("unreadable-file", Location(path), "this is not a kernel list", hint)) from None


def _kernel(entry: Any) -> Kernel:
    attrs = entry.get("attrs")
    return Kernel(
        inputs=tuple(map(_tensor, entry.get("inputs", ()))),
        outputs=tuple(map(_tensor, entry.get("outputs", ()))),
        attrs=None if attrs is None else tuple(map(_attr, attrs)),
    )


def _tensor(written: Any) -> KernelTensor | None:
    if isinstance(written, list):  # a dynamic tensor
        written = written[0] if written else None
    if not written:
        return None
    return _canonical_tensor(
        written.get("name", ""),
        written.get("paramType", ""),
        written["dtype"],
        written.get("format", "ND"),
        written.get("dtype_match_mode", ""),
        written.get("format_match_mode", ""),
    )


@lru_cache(maxsize=1024)  # the kernels of a list repeat a few tensors many times
def _canonical_tensor(*fields: object) -> KernelTensor:
    tensor = KernelTensor(*map(str, fields))
    return tensor._replace(
        dtype=canonical("dtype", tensor.dtype) or tensor.dtype,
        format=canonical("format", tensor.format) or tensor.format,
    )


def _attr(written: Any) -> KernelAttr:
    if not written:
        return KernelAttr("", None)
    spelling = str(written.get("dtype") or "")
    return KernelAttr(str(written.get("name", "")), _ATTR_TYPES.get(spelling.lower().replace("_", "")), spelling)
