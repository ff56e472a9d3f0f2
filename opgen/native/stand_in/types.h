// Statuses, dtypes and formats.
#pragma once
#include <cstdint>
#include <string>
#include <vector>

// The name, the number, and the bits of an element, or 0 if that is not fixed.
#define STAND_IN_EACH_DTYPE(X) \
    X(DT_FLOAT, 0, 32) X(DT_FLOAT16, 1, 16) X(DT_INT8, 2, 8) X(DT_INT32, 3, 32) X(DT_UINT8, 4, 8) X(DT_INT16, 6, 16) \
    X(DT_UINT16, 7, 16) X(DT_UINT32, 8, 32) X(DT_INT64, 9, 64) X(DT_UINT64, 10, 64) X(DT_DOUBLE, 11, 64) \
    X(DT_BOOL, 12, 8) X(DT_STRING, 13, 0) X(DT_DUAL_SUB_INT8, 14, 8) X(DT_DUAL_SUB_UINT8, 15, 8) \
    X(DT_COMPLEX64, 16, 64) X(DT_COMPLEX128, 17, 128) X(DT_QINT8, 18, 8) X(DT_QINT16, 19, 16) X(DT_QINT32, 20, 32) \
    X(DT_QUINT8, 21, 8) X(DT_QUINT16, 22, 16) X(DT_RESOURCE, 23, 64) X(DT_STRING_REF, 24, 0) X(DT_DUAL, 25, 40) \
    X(DT_VARIANT, 26, 64) X(DT_BF16, 27, 16) X(DT_UNDEFINED, 28, 0) X(DT_INT4, 29, 4) X(DT_UINT1, 30, 1) \
    X(DT_INT2, 31, 2) X(DT_UINT2, 32, 2) X(DT_COMPLEX32, 33, 32) X(DT_HIFLOAT8, 34, 8) X(DT_FLOAT8_E5M2, 35, 8) \
    X(DT_FLOAT8_E4M3FN, 36, 8) X(DT_FLOAT8_E8M0, 37, 8) X(DT_FLOAT6_E3M2, 38, 6) X(DT_FLOAT6_E2M3, 39, 6) \
    X(DT_FLOAT4_E2M1, 40, 4) X(DT_FLOAT4_E1M2, 41, 4) X(DT_HIFLOAT4, 42, 4) X(DT_HIFLOAT4_SCALE, 43, 0)

// In the order of their numbers.
#define STAND_IN_EACH_FORMAT(X) \
    X(NCHW) X(NHWC) X(ND) X(NC1HWC0) X(FRACTAL_Z) X(NC1C0HWPAD) X(NHWC1C0) X(FSR_NCHW) X(FRACTAL_DECONV) X(C1HWNC0) \
    X(FRACTAL_DECONV_TRANSPOSE) X(FRACTAL_DECONV_SP_STRIDE_TRANS) X(NC1HWC0_C04) X(FRACTAL_Z_C04) X(CHWN) \
    X(FRACTAL_DECONV_SP_STRIDE8_TRANS) X(HWCN) X(NC1KHKWHWC0) X(BN_WEIGHT) X(FILTER_HWCK) \
    X(HASHTABLE_LOOKUP_LOOKUPS) X(HASHTABLE_LOOKUP_KEYS) X(HASHTABLE_LOOKUP_VALUE) X(HASHTABLE_LOOKUP_OUTPUT) \
    X(HASHTABLE_LOOKUP_HITS) X(C1HWNCoC0) X(MD) X(NDHWC) X(FRACTAL_ZZ) X(FRACTAL_NZ) X(NCDHW) X(DHWCN) X(NDC1HWC0) \
    X(FRACTAL_Z_3D) X(CN) X(NC) X(DHWNC) X(FRACTAL_Z_3D_TRANSPOSE) X(FRACTAL_ZN_LSTM) X(FRACTAL_Z_G) X(RESERVED) \
    X(ALL) X(NULL) X(ND_RNN_BIAS) X(FRACTAL_ZN_RNN) X(NYUV) X(NYUV_A) X(NCL) X(FRACTAL_Z_WINO) X(C1HWC0) \
    X(FRACTAL_NZ_C0_16) X(FRACTAL_NZ_C0_32) X(FRACTAL_NZ_C0_2) X(FRACTAL_NZ_C0_4) X(FRACTAL_NZ_C0_8) X(END)

using UINT32 = uint32_t;

namespace ge {
using char_t = char;
using float32_t = float;
using float64_t = double;
using graphStatus = uint32_t;
using Status = uint32_t;

const graphStatus GRAPH_SUCCESS = 0;
const graphStatus GRAPH_FAILED = 0xFFFFFFFF;
const graphStatus GRAPH_PARAM_INVALID = 50331649;
const Status SUCCESS = 0;
const Status FAILED = 0xFFFFFFFF;

const int64_t UNKNOWN_DIM = -1;
const int64_t UNKNOWN_DIM_NUM = -2;
extern const std::vector<int64_t> UNKNOWN_SHAPE;
extern const std::vector<int64_t> UNKNOWN_RANK;

#define STAND_IN_DTYPE(name, number, bits) name = number,
#define STAND_IN_FORMAT(name) FORMAT_##name,
enum DataType { STAND_IN_EACH_DTYPE(STAND_IN_DTYPE) DT_MAX };
enum Format { STAND_IN_EACH_FORMAT(STAND_IN_FORMAT) FORMAT_MAX = 0xFF };
#undef STAND_IN_DTYPE
#undef STAND_IN_FORMAT

// A size in bytes, or this offset plus the bits for a dtype that is smaller than a byte, or -1.
constexpr int32_t kDataTypeSizeBitOffset = 1000;
int GetSizeByDataType(DataType dtype);
int64_t GetSizeInBytes(int64_t count, DataType dtype);

inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xFF; }
inline int32_t GetSubFormat(int32_t format) { return (format >> 8) & 0xFFFF; }

class AscendString {
public:
    AscendString(const char* text = "") : text_(text == nullptr ? "" : text) {}
    const char* GetString() const { return text_.c_str(); }
    size_t GetLength() const { return text_.size(); }
    bool operator==(const AscendString& other) const { return text_ == other.text_; }
    bool operator!=(const AscendString& other) const { return text_ != other.text_; }

private:
    std::string text_;
};

struct TypeUtils {
    static std::string DataTypeToSerialString(DataType dtype);
    static std::string FormatToSerialString(Format format);
    static AscendString DataTypeToAscendString(DataType dtype);
    static AscendString FormatToAscendString(Format format);
};

const char* GetFormatName(Format format);
} // namespace ge
