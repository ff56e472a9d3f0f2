"""`opgen_torch.h`: the C++ that all generated bindings share."""

import re
from functools import cache
from importlib import resources

from opgen.conventions.torch_dtypes import TORCH_DTYPES
from opgen.emit import symint
from opgen.emit.banner import Banner
from opgen.emit.cpp_text import comment
from opgen.emit.layout import render
from opgen.model.dtype_inference import UNDEFINED
from opgen.model.vocabulary import DTYPES

VERSION = 1  # a release that changes the header's code raises it

_PARTS = ("dtypes.h", "tensors.h")  # in `templates/torch/`. The helpers of shape rules follow them.
_INCLUDES = (
    "<algorithm>",
    "<cstdint>",
    "<initializer_list>",
    "<iterator>",
    "<limits>",
    "<optional>",
    "<string>",
    "<tuple>",
    "<vector>",
    "<ATen/core/Tensor.h>",
    "<ATen/ops/empty.h>",
    "<ATen/ops/zeros.h>",
    "<c10/core/DeviceGuard.h>",
    "<torch/library.h>",
)


@cache
def emit(banner: Banner) -> str:
    about = comment(f"\\file {banner.file_name}\n\\brief The helpers of the PyTorch bindings that opgen generates.")
    includes = sorted({*_INCLUDES, *symint.INCLUDES})
    return render(
        "binding_header.h.j2",
        banner=banner,
        header=comment(banner.header),
        about=about,
        version=VERSION,
        standard_includes=[each for each in includes if "/" not in each],
        torch_includes=[each for each in includes if "/" in each],
        dtypes=[(dtype.number, DTYPES[name], dtype.name) for name, dtype in TORCH_DTYPES.items()],
        undefined=DTYPES[UNDEFINED],
        code=f"{_own_code()}\n{symint.header_code()}".rstrip(),
    )


@cache
def names() -> frozenset[str]:
    """The words that are spelt like its types, functions and constants: `CheckDtypes`, `kNoDtype`."""
    without_prose = re.sub(r'//.*|".*?"', "", _own_code())
    return frozenset(re.findall(r"\bk?[A-Z][a-z]\w*", without_prose))


@cache
def _own_code() -> str:
    folder = resources.files("opgen.templates") / "torch"
    return "\n".join((folder / part).read_text(encoding="utf-8") for part in _PARTS)
