// opbase's 16-bit floats, as far as inference uses them: to read the values of a constant input.
#pragma once
#include <cmath>
#include <cstdint>
#include <cstring>

namespace Ops {
namespace Base {
struct fp16_t {
    uint16_t val;

    float toFloat() const
    {
        const int exponent = (val >> 10) & 0x1F;
        const float fraction = val & 0x3FF;
        const float size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
        return (val & 0x8000) != 0 ? -size : size;
    }
    operator float() const { return toFloat(); }
};

struct bfloat16 {
    uint16_t value;

    operator float() const
    {
        const uint32_t bits = static_cast<uint32_t>(value) << 16;
        float result;
        std::memcpy(&result, &bits, sizeof(result));
        return result;
    }
};
} // namespace Base
} // namespace Ops
