#include "types.h"

namespace {
int BitsOf(ge::DataType dtype)
{
#define BITS(name, number, bits) \
    case ge::name: \
        return bits;
    switch (dtype) {
        STAND_IN_EACH_DTYPE(BITS)
    default:
        return 0;
    }
}
} // namespace

namespace ge {
const std::vector<int64_t> UNKNOWN_SHAPE = {UNKNOWN_DIM};
const std::vector<int64_t> UNKNOWN_RANK = {UNKNOWN_DIM_NUM};

int GetSizeByDataType(DataType dtype)
{
    const int bits = BitsOf(dtype);
    if (bits == 0) {
        return -1;
    }
    return bits < 8 ? kDataTypeSizeBitOffset + bits : bits / 8;
}

int64_t GetSizeInBytes(int64_t count, DataType dtype)
{
    return count < 0 || BitsOf(dtype) == 0 ? -1 : (count * BitsOf(dtype) + 7) / 8;
}

const char* GetFormatName(Format format)
{
#define FORMAT_NAME(name) #name,
    static const char* const names[] = {STAND_IN_EACH_FORMAT(FORMAT_NAME)};
    const int32_t primary = GetPrimaryFormat(format);
    return primary < FORMAT_END ? names[primary] : "RESERVED";
}

std::string TypeUtils::DataTypeToSerialString(DataType dtype)
{
#define DTYPE_NAME(name, number, bits) \
    case name: \
        return #name;
    switch (dtype) {
        STAND_IN_EACH_DTYPE(DTYPE_NAME)
    default:
        return "UNDEFINED";
    }
}

std::string TypeUtils::FormatToSerialString(Format format) { return GetFormatName(format); }
AscendString TypeUtils::DataTypeToAscendString(DataType dtype) { return DataTypeToSerialString(dtype).c_str(); }
AscendString TypeUtils::FormatToAscendString(Format format) { return GetFormatName(format); }
} // namespace ge
