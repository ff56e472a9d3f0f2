"""`opgen_torch.h`: the C++ that all generated bindings share."""

from functools import cache

from opgen.conventions.torch_dtypes import TORCH_DTYPES
from opgen.emit import symint
from opgen.emit.banner import Banner
from opgen.emit.cpp_text import comment, helper_names
from opgen.emit.layout import read_parts, render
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
    return helper_names(_own_code())


@cache
def _own_code() -> str:
    return read_parts("torch", _PARTS)
