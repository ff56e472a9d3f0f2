// Memory in which reading past the end of a value is a crash, and not a wrong result.
#pragma once
#include <cstring>
#include <new>
#include <string>
#include <vector>

#include <sys/mman.h>
#include <unistd.h>

namespace driver {
class GuardedMemory {
public:
    // A copy of the bytes that ends where an unreadable page starts. It lasts until `Clear`.
    const void* Store(const std::string& bytes)
    {
        if (used_ == blocks_.size()) {
            blocks_.push_back(Allocate(bytes.size()));
        } else if (blocks_[used_].capacity < bytes.size()) {
            munmap(blocks_[used_].guard - blocks_[used_].capacity, blocks_[used_].capacity + page_);
            blocks_[used_] = Allocate(bytes.size());
        }
        return memcpy(blocks_[used_++].guard - bytes.size(), bytes.data(), bytes.size());
    }

    void Clear() { used_ = 0; }

    bool IsGuard(const void* address) const
    {
        for (const Block& block : blocks_) {
            if (address >= block.guard && address < block.guard + page_) {
                return true;
            }
        }
        return false;
    }

private:
    struct Block {
        char* guard;
        size_t capacity; // before the guard
    };

    Block Allocate(size_t size) const
    {
        const size_t capacity = (size / page_ + 1) * page_;
        void* start = mmap(nullptr, capacity + page_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (start == MAP_FAILED) {
            throw std::bad_alloc();
        }
        char* guard = static_cast<char*>(start) + capacity;
        mprotect(guard, page_, PROT_NONE);
        return {guard, capacity};
    }

    const size_t page_ = static_cast<size_t>(getpagesize());
    std::vector<Block> blocks_;
    size_t used_ = 0;
};
} // namespace driver
