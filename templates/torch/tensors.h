// Allocating outputs, and preparing the arguments of an aclnn function.

inline std::optional<at::Device> FindDevice(const at::Tensor &tensor)
{
    return tensor.defined() ? std::make_optional(tensor.device()) : std::nullopt;
}

inline std::optional<at::Device> FindDevice(at::TensorList tensors)
{
    return tensors.empty() ? std::nullopt : FindDevice(tensors[0]);
}

template <typename T>
std::optional<at::Device> FindDevice(const std::optional<T> &tensors)
{
    return tensors.has_value() ? FindDevice(*tensors) : std::nullopt;
}

// The device of the first tensor, for an op whose tensors can all be absent.
template <typename... Arguments>
at::Device FirstDevice(const char *op, const Arguments &...arguments)
{
    for (const std::optional<at::Device> &device : {FindDevice(arguments)...}) {
        if (device.has_value()) {
            return *device;
        }
    }
    TORCH_CHECK(false, op, ": the call has no tensor");
}

template <typename Shapes>
std::vector<at::Tensor> EmptyTensors(const Shapes &shapes, const at::TensorOptions &options)
{
    std::vector<at::Tensor> tensors;
    for (const auto &sizes : shapes) {
        tensors.push_back(at::empty_symint(sizes, options));
    }
    return tensors;
}

template <typename Shapes>
std::vector<at::Tensor> ZeroTensors(const Shapes &shapes, const at::TensorOptions &options)
{
    std::vector<at::Tensor> tensors;
    for (const auto &sizes : shapes) {
        tensors.push_back(at::zeros_symint(sizes, options));
    }
    return tensors;
}

// For an output that the caller gives.
inline void CheckOutput(const char *op, const char *name, const at::Tensor &tensor, c10::SymIntArrayRef sizes)
{
    const auto isEqual = [](const c10::SymInt &left, const c10::SymInt &right) {
        return left.sym_eq(right).expect_true(__FILE__, __LINE__);
    };
    const c10::SymIntArrayRef own = tensor.sym_sizes();
    TORCH_CHECK(std::equal(own.begin(), own.end(), sizes.begin(), sizes.end(), isEqual), op, ": ", name,
        " must have the shape ", sizes, ", but has ", own);
}

inline void CheckOutput(const char *op, const char *name, const std::optional<at::Tensor> &tensor,
    c10::SymIntArrayRef sizes)
{
    if (tensor.has_value() && tensor->defined()) {
        CheckOutput(op, name, *tensor, sizes);
    }
}

template <typename Shapes>
void CheckOutputs(const char *op, const char *name, at::TensorList tensors, const Shapes &shapes)
{
    TORCH_CHECK(tensors.size() == shapes.size(), op, ": ", name, " must have ", shapes.size(), " tensors, but has ",
        tensors.size());
    for (size_t i = 0; i < tensors.size(); ++i) {
        CheckOutput(op, name, tensors[i], shapes[i]);
    }
}

// Unless the def says otherwise, a kernel ignores strides, and aclnn passes it the memory as it is.
inline std::optional<at::Tensor> ContiguousTensor(const std::optional<at::Tensor> &tensor)
{
    return tensor.has_value() && tensor->defined() ? tensor->contiguous() : tensor;
}

inline std::vector<at::Tensor> ContiguousTensors(at::TensorList tensors)
{
    std::vector<at::Tensor> results;
    for (const at::Tensor &tensor : tensors) {
        results.push_back(tensor.contiguous());
    }
    return results;
}

// A copy cannot replace a tensor that the op writes to.
inline void CheckContiguous(const char *op, const char *name, const at::Tensor &tensor)
{
    TORCH_CHECK(!tensor.defined() || tensor.is_contiguous(), op, ": ", name,
        " must be contiguous, because the op writes to it");
}

inline void CheckContiguous(const char *op, const char *name, const std::optional<at::Tensor> &tensor)
{
    CheckContiguous(op, name, tensor.value_or(at::Tensor()));
}

inline void CheckContiguous(const char *op, const char *name, at::TensorList tensors)
{
    for (const at::Tensor &tensor : tensors) {
        CheckContiguous(op, name, tensor);
    }
}

// Bools that lie side by side, as those of a std::vector or a c10::List do not.
template <typename Items>
c10::SmallVector<bool, 8> BoolArray(const Items &items)
{
    c10::SmallVector<bool, 8> array;
    for (size_t i = 0; i < items.size(); ++i) {
        array.push_back(static_cast<bool>(items[i]));
    }
    return array;
}
