// Where the code is. opgen turns the addresses into a line of the user's file.
#pragma once
#include <cstdint>

#include <execinfo.h>

#include "json.h"

namespace driver {
class Stack {
public:
    // Safe in a signal handler, once it has been called outside one.
    void Record() { depth_ = backtrace(frames_, kMostFrames); }

    std::string Text() const
    {
        JsonList addresses;
        for (int frame = 0; frame < depth_; ++frame) {
            // A return address can belong to the line after the call.
            addresses.Add(reinterpret_cast<intptr_t>(frames_[frame]) - 1);
        }
        return addresses.Text();
    }

private:
    static constexpr int kMostFrames = 32;
    void* frames_[kMostFrames] = {};
    int depth_ = 0;
};
} // namespace driver
