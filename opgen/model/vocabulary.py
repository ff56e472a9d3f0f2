"""CANN's names: dtypes, formats, chips, config keys and setters. Everything else reads them from here."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from opgen.model.terms import CpuEngine, WordKind

# Each dtype with its number in `ge::DataType`, which is what a dtype attribute holds.
DTYPES = {
    "float32": 0, "float16": 1, "int8": 2, "int32": 3, "uint8": 4, "int16": 6, "uint16": 7, "uint32": 8, "int64": 9,
    "uint64": 10, "double": 11, "bool": 12, "string": 13, "dual_sub_int8": 14, "dual_sub_uint8": 15, "complex64": 16,
    "complex128": 17, "qint8": 18, "qint16": 19, "qint32": 20, "quint8": 21, "quint16": 22, "resource": 23,
    "string_ref": 24, "dual": 25, "variant": 26, "bfloat16": 27, "undefined": 28, "int4": 29, "uint1": 30, "int2": 31,
    "uint2": 32, "complex32": 33, "hifloat8": 34, "float8_e5m2": 35, "float8_e4m3fn": 36, "float8_e8m0": 37,
    "float6_e3m2": 38, "float6_e2m3": 39, "float4_e2m1": 40, "float4_e1m2": 41, "hifloat4": 42, "hifloat4_scale": 43,
    "max": 44,
}  # fmt: skip

# These follow the last member of their enum. CANN gives their numbers to new members, so no number stands for them.
END_MARKERS = frozenset({"max", "END", "MAX"})
DTYPE_NAMES = {number: name for name, number in DTYPES.items() if name not in END_MARKERS}

_FORMATS_IN_ORDER = (
    "NCHW", "NHWC", "ND", "NC1HWC0", "FRACTAL_Z", "NC1C0HWPAD", "NHWC1C0", "FSR_NCHW", "FRACTAL_DECONV", "C1HWNC0",
    "FRACTAL_DECONV_TRANSPOSE", "FRACTAL_DECONV_SP_STRIDE_TRANS", "NC1HWC0_C04", "FRACTAL_Z_C04", "CHWN",
    "FRACTAL_DECONV_SP_STRIDE8_TRANS", "HWCN", "NC1KHKWHWC0", "BN_WEIGHT", "FILTER_HWCK", "HASHTABLE_LOOKUP_LOOKUPS",
    "HASHTABLE_LOOKUP_KEYS", "HASHTABLE_LOOKUP_VALUE", "HASHTABLE_LOOKUP_OUTPUT", "HASHTABLE_LOOKUP_HITS", "C1HWNCoC0",
    "MD", "NDHWC", "FRACTAL_ZZ", "FRACTAL_NZ", "NCDHW", "DHWCN", "NDC1HWC0", "FRACTAL_Z_3D", "CN", "NC", "DHWNC",
    "FRACTAL_Z_3D_TRANSPOSE", "FRACTAL_ZN_LSTM", "FRACTAL_Z_G", "RESERVED", "ALL", "NULL", "ND_RNN_BIAS",
    "FRACTAL_ZN_RNN", "NYUV", "NYUV_A", "NCL", "FRACTAL_Z_WINO", "C1HWC0", "FRACTAL_NZ_C0_16", "FRACTAL_NZ_C0_32",
    "FRACTAL_NZ_C0_2", "FRACTAL_NZ_C0_4", "FRACTAL_NZ_C0_8", "END",
)  # fmt: skip
FORMATS = {name: number for number, name in enumerate(_FORMATS_IN_ORDER)} | {"MAX": 0xFF}


def enumerator(word: str) -> str:
    """The C++ enumerator of a dtype or a format. The two kinds share no spelling."""
    if word in FORMATS:
        return f"FORMAT_{word}"
    return {"float32": "DT_FLOAT", "bfloat16": "DT_BF16"}.get(word) or f"DT_{word.upper()}"


ENUMERATORS = {word: enumerator(word) for word in (*DTYPES, *FORMATS)}
END_ENUMERATORS = frozenset(ENUMERATORS[word] for word in END_MARKERS)

# Where NumPy or ml_dtypes names a dtype differently.
NUMPY_NAMES = {
    "double": "float64",
    "float4_e2m1": "float4_e2m1fn",
    "float6_e2m3": "float6_e2m3fn",
    "float6_e3m2": "float6_e3m2fn",
    "float8_e8m0": "float8_e8m0fnu",
}

DTYPE_ALIASES = {"float": "float32", "fp32": "float32", "half": "float16", "fp16": "float16", "bf16": "bfloat16"}
DTYPE_ALIASES |= {"fp64": "double"} | {numpy: name for name, numpy in NUMPY_NAMES.items()}
_FORMAT_SPELLINGS = {name.lower(): name for name in FORMATS}

INTEGER_DTYPES = frozenset({"int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"})
_REAL = INTEGER_DTYPES | {"float16", "float32", "double", "bfloat16"}
_COMPLEX = frozenset({"complex32", "complex64", "complex128"})
_QUANTIZED = frozenset({"qint8", "qint16", "qint32", "quint8", "quint16"})

# The groups that a prototype can name, as in `TensorType::RealNumberType()`. `ALL` is left out: it means any dtype.
DTYPE_GROUPS: dict[str, frozenset[str]] = {
    "BasicType": _REAL | _COMPLEX | _QUANTIZED,
    "ComplexDataType": _COMPLEX,
    "FLOAT": frozenset({"float16", "float32", "bfloat16"}),
    "FloatingDataType": frozenset({"float16", "float32", "double"}),
    "IndexNumberType": frozenset({"int32", "int64"}),
    "IntegerDataType": INTEGER_DTYPES,
    "NumberType": _REAL | _COMPLEX | {"qint8", "qint32", "quint8"},
    "OrdinaryType": _REAL | _COMPLEX | {"bool"},
    "QuantifiedType": _QUANTIZED,
    "RealNumberType": _REAL,
    "SignedDataType": frozenset({"int8", "int16", "int32", "int64"}),
    "UnaryDataType": _REAL - INTEGER_DTYPES | _COMPLEX,
    "UnsignedDataType": frozenset({"uint8", "uint16", "uint32", "uint64"}),
}


def dtype_bits(dtype: str) -> int | None:
    """The width of one element, where it has a fixed one that the name states."""
    if dtype == "hifloat4_scale":  # the 4 is the width of the values that it scales
        return None
    digits = re.search(r"\d+", dtype)
    return int(digits[0]) if digits else {"bool": 8, "double": 64}.get(dtype)


UNKNOWN_TO_ACLNN = frozenset({"hifloat4", "hifloat4_scale", "undefined"}) | END_MARKERS
INIT_VALUE_TYPES = ("uint64", "int64", "uint32", "int32", "uint16", "int16", "uint8", "int8", "float32", "float16")

SOCS = (
    "ascend031", "ascend035", "ascend310b", "ascend310p", "ascend350", "ascend5162", "ascend5162a", "ascend610",
    "ascend610lite", "ascend630", "ascend910", "ascend910b", "ascend910_55", "ascend910_93", "ascend910_95",
    "ascend910_96", "ascend950", "ascend960dt", "ascend960pr", "bs9sx1a", "bs9sx2a", "kirin9030", "kirinx90",
    "mc61am21a", "mc62", "mc62cm12a",
)  # fmt: skip
SOC_ALIASES = {"ascend910_95": "ascend950", "ascend950": "ascend910_95"}  # two names of one chip


class ExtraSoc(NamedTuple):
    """A chip that a project adds, or gives its other names."""

    name: str
    product: str | None = None  # in a README
    test_kit: str | None = None  # in the CSV's `soc_series`


@dataclass(frozen=True)
class Vocabulary:
    """The words of one project: those above, and those that it adds because its CANN is newer than opgen."""

    extra_dtypes: tuple[tuple[str, int], ...] = ()  # each name with its number
    extra_socs: tuple[ExtraSoc, ...] = ()

    @cached_property
    def dtypes(self) -> Mapping[str, int]:
        members = {name: number for number, name in DTYPE_NAMES.items()} | dict(self.extra_dtypes)
        return members | {"max": max(members.values()) + 1}

    @cached_property
    def dtype_names(self) -> Mapping[int, str]:
        """The dtype that each number stands for."""
        return {number: name for name, number in self.dtypes.items() if name not in END_MARKERS}

    @cached_property
    def words_by_enumerator(self) -> Mapping[str, str]:
        return {enumerator(word): word for word in (*self.dtypes, *FORMATS)}

    @cached_property
    def socs(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*SOCS, *(soc.name for soc in self.extra_socs)]))

    def words(self, kind: WordKind) -> Mapping[str, int]:
        return self.dtypes if kind == "dtype" else FORMATS

    def canonical(self, kind: WordKind, spelling: str) -> str | None:
        """opgen's name for a dtype or format as C++, NumPy or msopgen spells it, in any letter case."""
        if spelling in self.words(kind):
            return spelling
        bare = spelling.lower().removeprefix("ge::")
        if kind == "format":
            return _FORMAT_SPELLINGS.get(bare.removeprefix("format_"))
        bare = bare.removeprefix("dt_")
        return bare if bare in self.dtypes else DTYPE_ALIASES.get(bare)

    def kind_of(self, spelling: str) -> WordKind | None:
        """Whether a word is a dtype or a format. Both have a `max`, which the letter case decides."""
        if spelling not in FORMATS and self.canonical("dtype", spelling):
            return "dtype"
        return "format" if self.canonical("format", spelling) else None


BUILT_IN = Vocabulary()

# For text that no project's words can be in, such as the name of a NumPy type.
canonical = BUILT_IN.canonical
kind_of = BUILT_IN.kind_of


class Setting(NamedTuple):
    """One entry of a config: its key in CANN's registration, the method that sets it, and CANN's default."""

    key: str
    setter: str
    default: bool | str


# What `AddConfig(soc)` sets, in the order that defs call the setters.
FLAGS = {
    "dynamic_compile_static": Setting("dynamicCompileStatic.flag", "DynamicCompileStaticFlag", True),
    "dynamic_format": Setting("dynamicFormat.flag", "DynamicFormatFlag", True),
    "dynamic_rank_support": Setting("dynamicRankSupport.flag", "DynamicRankSupportFlag", True),
    "dynamic_shape_support": Setting("dynamicShapeSupport.flag", "DynamicShapeSupportFlag", True),
    "need_check_support": Setting("needCheckSupport.flag", "NeedCheckSupportFlag", False),
    "precision_reduce": Setting("precision_reduce.flag", "PrecisionReduceFlag", True),
}
DEFAULT_CONFIG = {flag.key: str(flag.default).lower() for flag in FLAGS.values()}
CONFIG_KEYS = (
    "opFile.value", "opInterface.value", "aclnnSupport.value", "jitCompile.flag", "prebuildPattern.value",
    "multiKernelSupportDynamicGraph.value", "softsync.flag", "coreType.value", "op.pattern", "enableVectorCore.flag",
)  # fmt: skip


def _cpu_settings(engine: str, library: str) -> dict[str, Setting]:
    return {
        "engine": Setting("opInfo.engine", "Engine", engine),
        "flag_partial": Setting("opInfo.flagPartial", "FlagPartial", False),
        "compute_cost": Setting("opInfo.computeCost", "ComputeCost", "100"),
        "flag_async": Setting("opInfo.flagAsync", "FlagAsync", False),
        "op_kernel_lib": Setting("opInfo.opKernelLib", "OpKernelLib", library),
        "kernel_so": Setting("opInfo.kernelSo", "KernelSo", "libcpu_kernels.so"),
        "function_name": Setting("opInfo.functionName", "FunctionName", "RunCpuKernel"),
        "user_defined": Setting("opInfo.userDefined", "UserDefined", False),
    }


CPU_SETTINGS: dict[CpuEngine, dict[str, Setting]] = {
    "aicpu": _cpu_settings("DNN_VM_AICPU", "AICPUKernel"),
    "hostcpu": _cpu_settings("DNN_VM_HOST_CPU", "HOSTCPUKernel"),
}
CPU_ACCESSORS: dict[CpuEngine, str] = {"aicpu": "AICPU", "hostcpu": "HostCPU"}
CPU_KEYS = ("opInfo.workspaceSize", "opInfo.formatAgnostic", "opInfo.opsFlag", "opInfo.subTypeOfInferShape")

FORMAT_MATCH_MODES = ("default", "strict")
HCCL_SERVER_TYPES = ("aicpu", "aicore", "ccu")
COMMENT_SECTIONS = {
    "category": "CATEGORY",
    "brief": "BRIEF",
    "constraints": "CONSTRAINTS",
    "restrictions": "RESTRICTIONS",
    "see": "SEE",
    "third_party_fwk_compat": "THIRDPARTYFWKCOMPAT",
}

# The setter of each kind of callback. The first three belong to the op, the rest to its `AICore()`.
OP_CALLBACKS = {
    "infer_shape": "SetInferShape",
    "infer_shape_range": "SetInferShapeRange",
    "infer_data_type": "SetInferDataType",
}
AICORE_CALLBACKS = {
    "tiling": "SetTiling",
    "check_support": "SetCheckSupport",
    "op_select_format": "SetOpSelectFormat",
    "op_support_info": "SetOpSupportInfo",
    "op_spec_info": "SetOpSpecInfo",
    "param_generalize": "SetParamGeneralize",
}


CPP_KEYWORDS = frozenset({
    "alignas", "alignof", "and", "and_eq", "asm", "auto", "bitand", "bitor", "bool", "break", "case", "catch", "char",
    "char16_t", "char32_t", "class", "compl", "const", "const_cast", "constexpr", "continue", "decltype", "default",
    "delete", "do", "double", "dynamic_cast", "else", "enum", "explicit", "export", "extern", "false", "float", "for",
    "friend", "goto", "if", "inline", "int", "long", "mutable", "namespace", "new", "noexcept", "not", "not_eq",
    "nullptr", "operator", "or", "or_eq", "private", "protected", "public", "register", "reinterpret_cast", "return",
    "short", "signed", "sizeof", "static", "static_assert", "static_cast", "struct", "switch", "template", "this",
    "thread_local", "throw", "true", "try", "typedef", "typeid", "typename", "union", "unsigned", "using", "virtual",
    "void", "volatile", "wchar_t", "while", "xor", "xor_eq",
})  # fmt: skip

# Names that already mean something inside an op's constructor, so that no class, table or constant can have them.
OPDEF_NAMES = frozenset({
    "OpDef", "OpAICoreConfig", "OpParamDef", "OpAttrDef", "Input", "Output", "Attr", "AICore", "AICPU", "HostCPU",
    "MC2", "Comment", "FormatMatchMode", "EnableFallBack", "Option", "REQUIRED", "OPTIONAL", "DYNAMIC", "VIRTUAL",
    "IGNORE", "FollowType", "DependScope", "ScalarVar", "ScalarType", "CommentSection", "FormatCheckOption",
    "HcclServerType", "name", "ge", "gert", "ops", "optiling", "std", "NULL", "EOF", "errno", "size_t", "int32_t",
    "int64_t", *OP_CALLBACKS.values(),
})  # fmt: skip

# What `using namespace ge` brings in besides the enumerators.
GE_NAMES = frozenset({
    "AscendString", "AttrValue", "DataType", "Format", "GRAPH_FAILED", "GRAPH_SUCCESS", "Graph", "Operator", "Shape",
    "Status", "Tensor", "TensorDesc", "TensorType", "graphStatus",
})  # fmt: skip

# What the generated support check declares.
SUPPORT_CHECK_NAMES = frozenset({"CheckIfAICoreSupported", "op", "result", "retStatus"})
