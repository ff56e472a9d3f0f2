#include "logging.h"

#include <cstdarg>
#include <cstdio>

int32_t CheckLogLevel(int32_t, int32_t level) { return level >= DLOG_ERROR; }

void DlogRecord(int32_t, int32_t level, const char* format, ...)
{
    if (level < DLOG_ERROR) {
        return;
    }
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(message, sizeof(message), format, arguments);
    va_end(arguments);
    stand_in::LogError("%s", message);
}

namespace stand_in {
void LogExpected(const char* what, const std::string& name, const std::string& found, const std::string& expected)
{
    LogError("%s has the %s %s, but should have %s", name.c_str(), what, found.c_str(), expected.c_str());
}

void LogReason(const char* what, const std::string& name, const std::string& found, const std::string& reason)
{
    LogError("wrong %s of %s (%s): %s", what, name.c_str(), found.c_str(), reason.c_str());
}
} // namespace stand_in
