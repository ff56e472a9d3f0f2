// What the stand-in needs from the program that runs inference.
#pragma once
#include <cstddef>

namespace stand_in {
void LogError(const char* format, ...) __attribute__((format(printf, 1, 2)));

// The code reads a dimension that the shape does not have. `file` is null if the place is not known.
void ReadPastRank(size_t axis, size_t rank, const char* file, int line);

// The chip's short name, such as "Ascend910B".
const char* Chip();
} // namespace stand_in
