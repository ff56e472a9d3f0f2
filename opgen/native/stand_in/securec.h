// The bounds-checked functions of the securec library.
#pragma once
#include <cstdarg>
#include <cstdio>
#include <cstring>

using errno_t = int;
#define EOK 0

inline errno_t memcpy_s(void* target, size_t capacity, const void* source, size_t size)
{
    if (target == nullptr || source == nullptr || capacity == 0 || size > capacity) {
        return -1;
    }
    std::memcpy(target, source, size);
    return EOK;
}

inline errno_t memset_s(void* target, size_t capacity, int value, size_t size)
{
    if (target == nullptr || capacity == 0) {
        return -1;
    }
    std::memset(target, value, size < capacity ? size : capacity);
    return size <= capacity ? EOK : -1;
}

inline int vsnprintf_s(char* target, size_t capacity, size_t most, const char* format, va_list arguments)
{
    const size_t room = most < capacity ? most + 1 : capacity;
    const int length = std::vsnprintf(target, room, format, arguments);
    return static_cast<size_t>(length) < room ? length : -1;
}

inline int snprintf_s(char* target, size_t capacity, size_t most, const char* format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf_s(target, capacity, most, format, arguments);
    va_end(arguments);
    return length;
}

#define sprintf_s(target, capacity, ...) snprintf_s(target, capacity, capacity, __VA_ARGS__)
