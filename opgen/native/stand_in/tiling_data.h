// The macros for tiling data, which appear in headers that inference shares with tiling.
#pragma once

#define BEGIN_TILING_DATA_DEF(name) struct name {
#define END_TILING_DATA_DEF }
#define REGISTER_TILING_DATA_CLASS(op, name)

#define TILING_DATA_FIELD_DEF(Type, field) \
    Type field{}; \
    Type get_##field() const { return field; } \
    void set_##field(Type value) { field = value; }
#define TILING_DATA_FIELD_DEF_ARR(Type, size, field) Type field[size]{};
#define TILING_DATA_FIELD_DEF_STRUCT(Type, field) Type field;

namespace optiling {}
