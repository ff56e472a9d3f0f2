// A stand-in for opbase's logging, which writes to standard error.
#pragma once

namespace stand_in {
void LogError(const char* node, const char* format, ...) __attribute__((format(printf, 2, 3)));
}

#define OP_LOGE(node, ...) stand_in::LogError(node, __VA_ARGS__)
