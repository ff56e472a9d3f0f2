#include "shape.h"

#include "hooks.h"

namespace gert {
constexpr size_t Shape::kMaxDimNum;
constexpr int64_t Shape::kInvalidDimValue;

Shape::Shape(const std::initializer_list<int64_t>& extents)
{
    if (extents.size() <= kMaxDimNum) {
        for (int64_t extent : extents) {
            AppendDim(extent);
        }
    }
    stand_in_touched = false;
}

Shape::Shape(const Shape& other) { CopyFrom(other); }

Shape& Shape::operator=(const Shape& other)
{
    CopyFrom(other);
    stand_in_touched = true;
    return *this;
}

void Shape::CopyFrom(const Shape& other)
{
    uint32_t copied = 0;
    for (size_t axis = 0; axis < other.rank_; ++axis) {
        extents_[axis] = other[axis];
        copied |= 1U << axis;
    }
    rank_ = other.rank_;
    stand_in_written = other.stand_in_written & copied;
}

bool Shape::operator==(const Shape& other) const
{
    bool is_equal = rank_ == other.rank_;
    for (size_t axis = 0; is_equal && axis < rank_; ++axis) {
        is_equal = (*this)[axis] == other[axis];
    }
    return is_equal;
}

void Shape::SetDimNum(size_t rank)
{
    rank_ = rank;
    stand_in_touched = true;
}

// Code may write an extent first, read it back, and set the rank last.
void Shape::CheckRead(size_t axis, const char* file, int line) const
{
    if (axis >= kMaxDimNum || (axis >= rank_ && (stand_in_written >> axis & 1U) == 0)) {
        stand_in::ReadPastRank(axis, rank_, file, line);
    }
}

int64_t Shape::GetDim(size_t axis, const char* file, int line) const
{
    CheckRead(axis, file, line);
    return axis < kMaxDimNum ? extents_[axis] : kInvalidDimValue;
}

const int64_t& Shape::operator[](size_t axis) const
{
    CheckRead(axis, nullptr, 0);
    return axis < kMaxDimNum ? extents_[axis] : kInvalidDimValue;
}

// This cannot tell a read from a write, and takes it for a write.
int64_t& Shape::operator[](size_t axis)
{
    if (axis >= kMaxDimNum) {
        static int64_t outside;
        stand_in::ReadPastRank(axis, rank_, nullptr, 0);
        return outside;
    }
    stand_in_touched = true;
    stand_in_written |= 1U << axis;
    return extents_[axis];
}

void Shape::SetDim(size_t axis, int64_t extent)
{
    if (axis < kMaxDimNum) {
        (*this)[axis] = extent;
        rank_ = axis > rank_ ? axis : rank_;
    }
}

Shape& Shape::AppendDim(int64_t extent)
{
    if (rank_ < kMaxDimNum) {
        (*this)[rank_++] = extent;
    }
    return *this;
}

int64_t Shape::GetShapeSize() const
{
    int64_t size = 1;
    for (size_t axis = 0; axis < rank_; ++axis) {
        if (__builtin_mul_overflow(size, (*this)[axis], &size)) {
            return kInvalidDimValue;
        }
    }
    return size;
}
} // namespace gert
