// Allocating outputs, and preparing the arguments of an aclnn function.

// Visits the tensors of an argument, which can be one tensor, a list, or None.
template <typename Visit>
void ForEachTensor(const at::Tensor &tensor, const Visit &visit)
{
    if (tensor.defined()) {
        visit(tensor);
    }
}

template <typename Visit>
void ForEachTensor(at::TensorList tensors, const Visit &visit)
{
    for (const at::Tensor &tensor : tensors) {
        ForEachTensor(tensor, visit);
    }
}

template <typename Tensors, typename Visit>
void ForEachTensor(const std::optional<Tensors> &tensors, const Visit &visit)
{
    if (tensors.has_value()) {
        ForEachTensor(*tensors, visit);
    }
}

// A kernel would take the address of a tensor on another device for an address on its own.
template <typename... Arguments>
at::Device CommonDevice(const char *op, const Arguments &...arguments)
{
    std::optional<at::Device> device;
    const auto check = [&](const at::Tensor &tensor) {
        TORCH_CHECK(!device.has_value() || *device == tensor.device(), op,
            ": all tensors must be on one device, but there are ", *device, " and ", tensor.device());
        device = tensor.device();
    };
    (ForEachTensor(arguments, check), ...);
    TORCH_CHECK(device.has_value(), op, ": the call has no tensor");
    return *device;
}

// Lets autograd notice that a tensor which it saved has been overwritten.
template <typename Argument>
void MarkWritten(const Argument &argument)
{
    ForEachTensor(argument, [](const at::Tensor &tensor) {
        if (!tensor.is_inference()) {
            tensor.unsafeGetTensorImpl()->bump_version();
        }
    });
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
template <typename Argument>
void CheckContiguous(const char *op, const char *name, const Argument &argument)
{
    ForEachTensor(argument, [&](const at::Tensor &tensor) {
        TORCH_CHECK(tensor.is_contiguous(), op, ": ", name, " must be contiguous, because the op writes to it");
    });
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
