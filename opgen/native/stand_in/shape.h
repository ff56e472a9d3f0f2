// gert::Shape, which in CANN never compares an axis with the rank.
#pragma once
#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace gert {
struct Shape {
public:
    static constexpr size_t kMaxDimNum = 25;
    static constexpr int64_t kInvalidDimValue = INT64_MIN;

    Shape() = default;
    Shape(const std::initializer_list<int64_t>& extents); // a scalar if there are too many
    Shape(const Shape& other);
    Shape& operator=(const Shape& other); // the extents past the new rank stay as they were
    bool operator==(const Shape& other) const;
    bool operator!=(const Shape& other) const { return !(*this == other); }

    bool IsScalar() const { return rank_ == 0; }
    void SetScalar() { SetDimNum(0); }
    size_t GetDimNum() const { return rank_; }
    void SetDimNum(size_t rank);
    int64_t GetDim(size_t axis, const char* file = __builtin_FILE(), int line = __builtin_LINE()) const;
    void SetDim(size_t axis, int64_t extent); // raises the rank to `axis`, not to `axis + 1`
    Shape& AppendDim(int64_t extent);         // does nothing if the shape is full
    const int64_t& operator[](size_t axis) const;
    int64_t& operator[](size_t axis);
    int64_t GetShapeSize() const; // multiplies -1 like any other extent

    // CANN has neither of these.
    bool stand_in_touched = false; // the shape was changed after it was constructed
    uint32_t stand_in_written = 0; // a bit for each axis that was given an extent

private:
    void CopyFrom(const Shape& other);
    void CheckRead(size_t axis, const char* file, int line) const;

    size_t rank_ = 0;
    int64_t extents_[kMaxDimNum] = {};
};

struct StorageShape {
public:
    StorageShape() = default;
    StorageShape(std::initializer_list<int64_t> origin, std::initializer_list<int64_t> storage)
        : origin_(origin), storage_(storage)
    {}
    StorageShape(const Shape& origin, const Shape& storage) : origin_(origin), storage_(storage) {}
    const Shape& GetShape() const { return origin_; }
    const Shape& GetOriginShape() const { return origin_; }
    const Shape& GetStorageShape() const { return storage_; }
    Shape& MutableShape() { return origin_; }
    Shape& MutableOriginShape() { return origin_; }
    Shape& MutableStorageShape() { return storage_; }

private:
    Shape origin_;
    Shape storage_;
};

// Two borrowed pointers, either of which may be null.
template <typename T>
class Range {
public:
    Range() = default;
    Range(T* min, T* max) : min_(min), max_(max) {}
    explicit Range(T* both) : min_(both), max_(both) {}
    bool operator==(const Range& other) const
    {
        return (min_ == other.min_ && max_ == other.max_) || (*min_ == *other.min_ && *max_ == *other.max_);
    }
    const T* GetMin() const { return min_; }
    const T* GetMax() const { return max_; }
    T* GetMin() { return min_; }
    T* GetMax() { return max_; }
    void SetMin(T* min) { min_ = min; }
    void SetMax(T* max) { max_ = max; }

private:
    T* min_ = nullptr;
    T* max_ = nullptr;
};
} // namespace gert
