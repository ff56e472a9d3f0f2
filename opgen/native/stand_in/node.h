// One call of an op. The contexts are views of it.
#pragma once
#include "tensors.h"

namespace gert {
// Which of the tensors that are present belong to one declared input or output.
class AnchorInstanceInfo {
public:
    AnchorInstanceInfo(size_t start, size_t count) : start_(start), count_(count) {}
    size_t GetInstanceStart() const { return start_; }
    size_t GetInstanceNum() const { return count_; }

private:
    size_t start_;
    size_t count_;
};
} // namespace gert

namespace stand_in {
struct Node {
    std::string op;
    const gert::RuntimeAttrs* attrs = nullptr;

    // One for each input or output that the prototype declares.
    std::vector<gert::AnchorInstanceInfo> ir_inputs, ir_outputs;

    // One for each tensor that is present.
    std::vector<gert::CompileTimeTensorDesc> input_descs, output_descs;
    std::vector<gert::Tensor> inputs;
    std::vector<gert::Shape> output_shapes;
    std::vector<ge::DataType> output_dtypes;
    std::vector<gert::Range<gert::Shape>> input_ranges, output_ranges;
    std::vector<gert::TensorRange> input_tensor_ranges;
};
} // namespace stand_in
