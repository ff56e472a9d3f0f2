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

    void SetHandlerReturn(const void* address) { handler_return_ = address; }

    std::string Text() const
    {
        JsonList addresses;
        for (int frame = 0; frame < depth_; ++frame) {
            // A return address can belong to the line after the call. The address that a signal interrupts is exact.
            const bool is_exact = frame > 0 && frames_[frame - 1] == handler_return_;
            addresses.Add(reinterpret_cast<intptr_t>(frames_[frame]) - (is_exact ? 0 : 1));
        }
        return addresses.Text();
    }

private:
    static constexpr int kMostFrames = 32;
    void* frames_[kMostFrames] = {};
    int depth_ = 0;
    const void* handler_return_ = nullptr; // of a signal handler; the interrupted code is the next frame
};
} // namespace driver
