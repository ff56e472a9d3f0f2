#include "tensors.h"

#include <algorithm>

namespace gert {
// CANN leaves old values past the rank. This one is easy to recognise in a wrong answer.
const int64_t kStaleExtent = 987654321;

Shape::Shape() : rank_(0) { std::fill_n(extents_, kMaxDimNum, kStaleExtent); }

Shape::Shape(const std::initializer_list<int64_t>& extents) : Shape()
{
    if (extents.size() <= kMaxDimNum) {
        rank_ = extents.size();
        std::copy(extents.begin(), extents.end(), extents_);
    }
}

Shape::Shape(const Shape& other) : Shape() { *this = other; }

Shape& Shape::operator=(const Shape& other)
{
    rank_ = other.rank_;
    for (size_t axis = 0; axis < rank_; ++axis) {
        extents_[axis] = other.extents_[axis];
    }
    return *this;
}

bool Shape::operator==(const Shape& other) const
{
    return std::equal(extents_, extents_ + rank_, other.extents_, other.extents_ + other.rank_);
}

bool Shape::operator!=(const Shape& other) const { return !(*this == other); }
bool Shape::IsScalar() const { return rank_ == 0; }
void Shape::SetScalar() { rank_ = 0; }
size_t Shape::GetDimNum() const { return rank_; }
void Shape::SetDimNum(size_t rank) { rank_ = rank; }
int64_t Shape::GetDim(size_t axis) const { return axis < kMaxDimNum ? extents_[axis] : kInvalidDimValue; }
const int64_t& Shape::operator[](size_t axis) const { return extents_[axis]; }
int64_t& Shape::operator[](size_t axis) { return extents_[axis]; }

void Shape::SetDim(size_t axis, int64_t extent)
{
    if (axis < kMaxDimNum) {
        extents_[axis] = extent;
        rank_ = std::max(rank_, axis); // as in CANN, one short of including the axis
    }
}

Shape& Shape::AppendDim(int64_t extent)
{
    if (rank_ < kMaxDimNum) {
        extents_[rank_++] = extent;
    }
    return *this;
}

int64_t Shape::GetShapeSize() const
{
    int64_t product = 1;
    for (size_t axis = 0; axis < rank_; ++axis) {
        if (__builtin_mul_overflow(product, extents_[axis], &product)) {
            return kInvalidDimValue;
        }
    }
    return product;
}

const int64_t* RuntimeAttrs::GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
const bool* RuntimeAttrs::GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
const float* RuntimeAttrs::GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
const char* RuntimeAttrs::GetStr(size_t index) const { return GetAttrPointer<char>(index); }

const TypedContinuousVector<int64_t>* RuntimeAttrs::GetListInt(size_t index) const
{
    return GetAttrPointer<TypedContinuousVector<int64_t>>(index);
}

const TypedContinuousVector<float>* RuntimeAttrs::GetListFloat(size_t index) const
{
    return GetAttrPointer<TypedContinuousVector<float>>(index);
}

const ContinuousVectorVector* RuntimeAttrs::GetListListInt(size_t index) const
{
    return GetAttrPointer<ContinuousVectorVector>(index);
}
} // namespace gert
