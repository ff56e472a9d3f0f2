"""The dtypes that both CANN and PyTorch have."""

from typing import NamedTuple


class TorchDtype(NamedTuple):
    name: str  # after `torch.`
    enumerator: str  # after `at::ScalarType::`
    number: int  # in that enum


# By CANN's name. PyTorch's quantized dtypes need a scale to be allocated, and its 4-bit floats come in pairs, so
# neither stands for CANN's dtype of a similar name.
TORCH_DTYPES = {
    "uint8": TorchDtype("uint8", "Byte", 0),
    "int8": TorchDtype("int8", "Char", 1),
    "int16": TorchDtype("int16", "Short", 2),
    "int32": TorchDtype("int32", "Int", 3),
    "int64": TorchDtype("int64", "Long", 4),
    "float16": TorchDtype("float16", "Half", 5),
    "float32": TorchDtype("float32", "Float", 6),
    "double": TorchDtype("float64", "Double", 7),
    "complex32": TorchDtype("complex32", "ComplexHalf", 8),
    "complex64": TorchDtype("complex64", "ComplexFloat", 9),
    "complex128": TorchDtype("complex128", "ComplexDouble", 10),
    "bool": TorchDtype("bool", "Bool", 11),
    "bfloat16": TorchDtype("bfloat16", "BFloat16", 15),
    "float8_e5m2": TorchDtype("float8_e5m2", "Float8_e5m2", 23),
    "float8_e4m3fn": TorchDtype("float8_e4m3fn", "Float8_e4m3fn", 24),
    "uint16": TorchDtype("uint16", "UInt16", 27),
    "uint32": TorchDtype("uint32", "UInt32", 28),
    "uint64": TorchDtype("uint64", "UInt64", 29),
    "float8_e8m0": TorchDtype("float8_e8m0fnu", "Float8_e8m0fnu", 44),
}
