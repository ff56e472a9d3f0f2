// How inference asks which chip it runs for.
#pragma once
#include <cstdint>
#include <string>

#include "hooks.h"

namespace fe {
struct StrInfo {
    std::string short_soc_version;
};

struct PlatformInfo {
    StrInfo str_info;
};

struct OptionalInfo {
    std::string soc_version;
};

// Only tiling uses this, so its functions are never defined.
class PlatFormInfos {
public:
    bool GetPlatformRes(const std::string& label, const std::string& key, std::string& value);
    bool GetPlatformResWithLock(const std::string& label, const std::string& key, std::string& value);
};

class PlatformInfoManager {
public:
    static PlatformInfoManager& Instance()
    {
        static PlatformInfoManager manager;
        return manager;
    }

    uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo& platform, OptionalInfo& optional)
    {
        platform.str_info.short_soc_version = stand_in::Chip();
        optional.soc_version = platform.str_info.short_soc_version;
        return 0;
    }
};
} // namespace fe
