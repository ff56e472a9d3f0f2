// Wraps each registered function, to make its context harsher than opgen's driver does and to count its allocations.
//
// The last attribute of a call names a part of the context to make null. The last message has the count.
#include "cann.h"

// The address sanitizer sees every allocation, whether by `new` or by `malloc`.
extern "C" int __sanitizer_install_malloc_and_free_hooks(
    void (*on_malloc)(const volatile void*, size_t), void (*on_free)(const volatile void*));

namespace watcher {
size_t allocations = 0;
size_t releases = 0;
std::map<std::string, stand_in::Registration> originals;

struct OpenContext : gert::ExtendedKernelContext {
    explicit OpenContext(const ExtendedKernelContext& context) : ExtendedKernelContext(context) {}
    using ExtendedKernelContext::node_;
};

void Harshen(stand_in::Node& node)
{
    // At run time an output still has its shape from the execution before.
    for (gert::Shape& shape : node.output_shapes) {
        shape = {71, 72, 73};
    }
    // Code that reads the storage format instead of the origin one must fail its test.
    for (size_t index = 0; index < node.inputs.size(); ++index) {
        gert::Tensor& tensor = node.inputs[index];
        const gert::CompileTimeTensorDesc desc(tensor.GetDataType(), {tensor.GetOriginFormat(), ge::FORMAT_RESERVED});
        node.input_descs[index] = desc;
        tensor = gert::Tensor(desc, tensor.GetOriginShape(), tensor.GetAddr(), tensor.GetSize());
    }
}

void Remove(const std::string& part, stand_in::Node& node)
{
    static const gert::RuntimeAttrs no_values(nullptr, 0);
    if (part == "attrs") {
        node.attrs = nullptr;
    } else if (part == "attr_values") {
        node.attrs = &no_values;
    } else if (part == "inputs") {
        node.inputs.clear();
        node.input_ranges.clear();
        node.input_tensor_ranges.clear();
    } else if (part == "descs") {
        node.input_descs.clear();
    } else if (part == "outputs") {
        node.output_descs.clear();
        node.output_shapes.clear();
        node.output_dtypes.clear();
        node.output_ranges.clear();
    } else if (part == "instances") {
        node.ir_inputs.clear();
        node.ir_outputs.clear();
    }
}

template <auto function, typename Context>
ge::graphStatus Watched(Context* context)
{
    stand_in::Node& node = OpenContext(*context).node_;
    const auto original = originals.at(node.op).*function;
    Harshen(node);
    Remove(node.attrs->GetStr(node.attrs->GetAttrNum() - 1), node);

    allocations = releases = 0;
    const ge::graphStatus status = original(context);
    if (releases != allocations) {
        throw std::logic_error("memory leaks");
    }
    stand_in::LogError("%zu", allocations);
    return status;
}

template <auto function>
void Wrap(stand_in::Registration& registration)
{
    if (registration.*function != nullptr) {
        registration.*function = Watched<function>;
    }
}

// This file is linked last, so all ops are registered by now.
const bool is_watching = [] {
    originals = stand_in::Registrations();
    for (auto& [op, registration] : stand_in::Registrations()) {
        Wrap<&stand_in::Registration::infer_shape>(registration);
        Wrap<&stand_in::Registration::infer_dtype>(registration);
        Wrap<&stand_in::Registration::infer_range>(registration);
    }
    return __sanitizer_install_malloc_and_free_hooks(
        [](const volatile void*, size_t) { ++allocations; }, [](const volatile void*) { ++releases; });
}();
} // namespace watcher
