// A stand-in for CANN's dtypes and formats, with the names that a registration gives them.
#pragma once
#include <cstdint>
#include <string>

#define EACH_DTYPE(X) \
    X(DT_FLOAT, 0, "float32") X(DT_FLOAT16, 1, "float16") X(DT_INT8, 2, "int8") X(DT_INT32, 3, "int32") \
    X(DT_UINT8, 4, "uint8") X(DT_INT16, 6, "int16") X(DT_UINT16, 7, "uint16") X(DT_UINT32, 8, "uint32") \
    X(DT_INT64, 9, "int64") X(DT_UINT64, 10, "uint64") X(DT_DOUBLE, 11, "double") X(DT_BOOL, 12, "bool") \
    X(DT_STRING, 13, "string") X(DT_DUAL_SUB_INT8, 14, "dual_sub_int8") X(DT_DUAL_SUB_UINT8, 15, "dual_sub_uint8") \
    X(DT_COMPLEX64, 16, "complex64") X(DT_COMPLEX128, 17, "complex128") X(DT_QINT8, 18, "qint8") \
    X(DT_QINT16, 19, "qint16") X(DT_QINT32, 20, "qint32") X(DT_QUINT8, 21, "quint8") X(DT_QUINT16, 22, "quint16") \
    X(DT_RESOURCE, 23, "resource") X(DT_STRING_REF, 24, "string_ref") X(DT_DUAL, 25, "dual") \
    X(DT_VARIANT, 26, "variant") X(DT_BF16, 27, "bfloat16") X(DT_UNDEFINED, 28, "undefined") X(DT_INT4, 29, "int4") \
    X(DT_UINT1, 30, "uint1") X(DT_INT2, 31, "int2") X(DT_UINT2, 32, "uint2") X(DT_COMPLEX32, 33, "complex32") \
    X(DT_HIFLOAT8, 34, "hifloat8") X(DT_FLOAT8_E5M2, 35, "float8_e5m2") X(DT_FLOAT8_E4M3FN, 36, "float8_e4m3fn") \
    X(DT_FLOAT8_E8M0, 37, "float8_e8m0") X(DT_FLOAT6_E3M2, 38, "float6_e3m2") X(DT_FLOAT6_E2M3, 39, "float6_e2m3") \
    X(DT_FLOAT4_E2M1, 40, "float4_e2m1") X(DT_FLOAT4_E1M2, 41, "float4_e1m2") X(DT_HIFLOAT4, 42, "hifloat4") \
    X(DT_HIFLOAT4_SCALE, 43, "hifloat4_scale") X(DT_MAX, 44, "max")

#define EACH_FORMAT(X) \
    X(NCHW) X(NHWC) X(ND) X(NC1HWC0) X(FRACTAL_Z) X(NC1C0HWPAD) X(NHWC1C0) X(FSR_NCHW) X(FRACTAL_DECONV) X(C1HWNC0) \
    X(FRACTAL_DECONV_TRANSPOSE) X(FRACTAL_DECONV_SP_STRIDE_TRANS) X(NC1HWC0_C04) X(FRACTAL_Z_C04) X(CHWN) \
    X(FRACTAL_DECONV_SP_STRIDE8_TRANS) X(HWCN) X(NC1KHKWHWC0) X(BN_WEIGHT) X(FILTER_HWCK) \
    X(HASHTABLE_LOOKUP_LOOKUPS) X(HASHTABLE_LOOKUP_KEYS) X(HASHTABLE_LOOKUP_VALUE) X(HASHTABLE_LOOKUP_OUTPUT) \
    X(HASHTABLE_LOOKUP_HITS) X(C1HWNCoC0) X(MD) X(NDHWC) X(FRACTAL_ZZ) X(FRACTAL_NZ) X(NCDHW) X(DHWCN) X(NDC1HWC0) \
    X(FRACTAL_Z_3D) X(CN) X(NC) X(DHWNC) X(FRACTAL_Z_3D_TRANSPOSE) X(FRACTAL_ZN_LSTM) X(FRACTAL_Z_G) X(RESERVED) \
    X(ALL) X(NULL) X(ND_RNN_BIAS) X(FRACTAL_ZN_RNN) X(NYUV) X(NYUV_A) X(NCL) X(FRACTAL_Z_WINO) X(C1HWC0) \
    X(FRACTAL_NZ_C0_16) X(FRACTAL_NZ_C0_32) X(FRACTAL_NZ_C0_2) X(FRACTAL_NZ_C0_4) X(FRACTAL_NZ_C0_8) X(END) X(MAX)

namespace ge {
#define DTYPE(enumerator, number, word) enumerator = number,
#define FORMAT(word) FORMAT_##word,
enum DataType { EACH_DTYPE(DTYPE) };
enum Format { EACH_FORMAT(FORMAT) };
#undef DTYPE
#undef FORMAT

std::string Word(DataType dtype);

std::string Word(Format format);
} // namespace ge
