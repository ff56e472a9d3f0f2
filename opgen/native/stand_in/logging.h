// Logs and checks. As at CANN's default log level, only the arguments of an error are evaluated.
#pragma once
#include <string>

#include "hooks.h"
#include "types.h"

// The raw API, on which some repositories build macros of their own.
#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3
enum { OP = 63 };
constexpr int32_t OP_MODULE_ID = OP;
extern "C" {
int32_t CheckLogLevel(int32_t module, int32_t level);
void DlogRecord(int32_t module, int32_t level, const char* format, ...);
}
#define DlogSub(module, submodule, level, ...) DlogRecord(module, level, __VA_ARGS__)

namespace stand_in {
void LogExpected(const char* what, const std::string& name, const std::string& found, const std::string& expected);
void LogReason(const char* what, const std::string& name, const std::string& found, const std::string& reason);
} // namespace stand_in

namespace Ops {
namespace Base {
inline uint64_t GetTid() { return 0; }
inline const char* GetSafeStr(const char* text) { return text; }
inline const char* GetSafeStr(const std::string& text) { return text.c_str(); }
inline std::string GetOpInfo(const std::string& name) { return name; }
inline const char* GetOpInfo(const char* name) { return name == nullptr ? "nil" : name; }
template <typename Context>
auto GetOpInfo(const Context* context) -> decltype(context->GetNodeName())
{
    return context == nullptr ? "nil" : context->GetNodeName();
}
} // namespace Base
} // namespace Ops

#define likely(condition) (condition)
#define unlikely(condition) (condition)

#define STAND_IN_NO_LOG(...) do {} while (false)
#define OP_LOGD STAND_IN_NO_LOG
#define OP_LOGI STAND_IN_NO_LOG
#define OP_LOGW STAND_IN_NO_LOG
#define D_OP_LOGD STAND_IN_NO_LOG
#define D_OP_LOGI STAND_IN_NO_LOG
#define D_OP_LOGW STAND_IN_NO_LOG

// These are the error manager's. The macros that call them also write to the log.
#define REPORT_INNER_ERR_MSG STAND_IN_NO_LOG
#define REPORT_INNER_ERROR STAND_IN_NO_LOG
#define REPORT_CALL_ERROR STAND_IN_NO_LOG
#define REPORT_PREDEFINED_ERR_MSG STAND_IN_NO_LOG

#define OP_LOGE(op, ...) \
    do { \
        (void)(op); \
        stand_in::LogError(__VA_ARGS__); \
    } while (false)
#define D_OP_LOGE(op, ...) stand_in::LogError(__VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT D_OP_LOGE
#define OP_LOGE_LIBOPAPI_REPORT D_OP_LOGE

#define OP_CHECK_IF(condition, log, action) \
    do { \
        if (condition) { \
            log; \
            action; \
        } \
    } while (false)
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
    OP_CHECK_IF((pointer) == nullptr, stand_in::LogError("%s is null", #pointer), return ge::GRAPH_FAILED)

#define OP_LOGE_FOR_INVALID_SHAPE(op, ...) stand_in::LogExpected("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(op, ...) stand_in::LogExpected("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE(op, ...) stand_in::LogExpected("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(op, ...) stand_in::LogExpected("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE(op, ...) stand_in::LogExpected("dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(op, ...) stand_in::LogExpected("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE(op, ...) stand_in::LogExpected("length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(op, ...) stand_in::LogExpected("stride", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM(op, name, count, expected) \
    stand_in::LogExpected("length", name, std::to_string(count), expected)
#define OP_LOGE_WITH_INVALID_ATTR(op, ...) stand_in::LogExpected("value", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR_SIZE(op, ...) stand_in::LogExpected("length", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE(op, ...) stand_in::LogExpected("dtype", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_FORMAT(op, ...) stand_in::LogExpected("format", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE(op, index, ...) \
    stand_in::LogExpected("shape", "input " + std::to_string(index), __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPESIZE(op, index, ...) \
    stand_in::LogExpected("size", "input " + std::to_string(index), __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT(op, name) OP_LOGE(op, "%s is missing", std::string(name).c_str())

#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(op, ...) stand_in::LogReason("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(op, ...) stand_in::LogReason("shapes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(op, ...) stand_in::LogReason("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON(op, ...) stand_in::LogReason("ranks", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(op, ...) stand_in::LogReason("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON(op, ...) stand_in::LogReason("sizes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(op, ...) stand_in::LogReason("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON(op, ...) stand_in::LogReason("formats", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(op, ...) stand_in::LogReason("dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(op, ...) stand_in::LogReason("dtypes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(op, ...) stand_in::LogReason("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON(op, ...) stand_in::LogReason("values", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE_WITH_REASON(op, ...) stand_in::LogReason("length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON(op, ...) stand_in::LogReason("lengths", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON(op, name, reason) \
    OP_LOGE(op, "%s is not valid: %s", std::string(name).c_str(), std::string(reason).c_str())
