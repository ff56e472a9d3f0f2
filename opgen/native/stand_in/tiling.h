// Enough of tiling to compile a header that it shares with inference. Its functions are declared and never defined.
#pragma once
#include "contexts.h"
#include "platform.h"

#define BEGIN_TILING_DATA_DEF(name) struct name {
#define END_TILING_DATA_DEF };
#define REGISTER_TILING_DATA_CLASS(op, name)

#define TILING_DATA_FIELD_DEF(Type, field) \
    Type field{}; \
    Type get_##field() const { return field; } \
    void set_##field(Type value) { field = value; }
#define TILING_DATA_FIELD_DEF_ARR(Type, size, field) Type field[size]{};
#define TILING_DATA_FIELD_DEF_STRUCT(Type, field) Type field;

#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)

namespace optiling {
struct TCubeTiling {};
} // namespace optiling

namespace gert {
class KernelContext;

class TilingData {
public:
    void* GetData();
    size_t GetDataSize() const;
    size_t GetCapacity() const;
    void SetDataSize(size_t size);
    template <typename T>
    ge::graphStatus Append(const T& value);
};

class TilingParseContext : public ExtendedKernelContext {
public:
    fe::PlatFormInfos* GetPlatformInfo() const;
    template <typename T>
    T* GetCompiledInfo();
};

class TilingContext : public ExtendedKernelContext {
public:
    const StorageShape* GetInputShape(size_t index) const;
    const StorageShape* GetOptionalInputShape(size_t ir_index) const;
    const StorageShape* GetOutputShape(size_t index) const;
    const Tensor* GetInputTensor(size_t index) const;
    fe::PlatFormInfos* GetPlatformInfo() const;
    const void* GetCompileInfo() const;
    template <typename T>
    const T* GetCompileInfo() const;
    TilingData* GetRawTilingData();
    size_t* GetWorkspaceSizes(size_t count);
    uint64_t GetTilingKey() const;
    ge::graphStatus SetTilingKey(uint64_t key);
    ge::graphStatus SetBlockDim(uint32_t count);
};
} // namespace gert

enum class NpuArch : uint32_t { DAV_2002 = 2002, DAV_2201 = 2201, DAV_3510 = 3510, DAV_RESV = 0xFFFF };

namespace platform_ascendc {
enum class SocVersion { ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B, ASCEND950, ASCEND910_93, RESERVED_VERSION };

class PlatformAscendC {
public:
    explicit PlatformAscendC(fe::PlatFormInfos* platform);
    SocVersion GetSocVersion() const;
    NpuArch GetCurNpuArch() const;
};
} // namespace platform_ascendc
