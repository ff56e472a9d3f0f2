// Takes the place of torch-npu's macro. That one casts the aclnn function to whatever it is given, so a wrong type
// shows only on a device. This one refuses to compile it, and keeps the values for the tests to read.
#pragma once

#include <ATen/core/Tensor.h>
#include <torch/library.h>

#include <optional>
#include <string>
#include <type_traits>

struct aclTensor;
struct aclTensorList;
struct aclScalar;
struct aclScalarList;
struct aclBoolArray;
struct aclIntArray;
struct aclFloatArray;

namespace recording {

// Whether the macro turns a variable of type Given into a parameter of type Declared.
template <typename Given, typename Declared> constexpr bool converts = false;
template <> constexpr bool converts<bool, bool> = true;
template <> constexpr bool converts<int64_t, int64_t> = true;
template <> constexpr bool converts<double, double> = true;
template <> constexpr bool converts<char *, char *> = true;
template <> constexpr bool converts<at::Tensor, aclTensor *> = true;
template <> constexpr bool converts<at::Tensor, const aclTensor *> = true;
template <> constexpr bool converts<std::optional<at::Tensor>, aclTensor *> = true;
template <> constexpr bool converts<std::optional<at::Tensor>, const aclTensor *> = true;
template <> constexpr bool converts<at::TensorList, aclTensorList *> = true;
template <> constexpr bool converts<at::TensorList, const aclTensorList *> = true;
template <> constexpr bool converts<at::Scalar, const aclScalar *> = true;
template <> constexpr bool converts<std::optional<at::Scalar>, const aclScalar *> = true;
template <> constexpr bool converts<at::ArrayRef<at::Scalar>, const aclScalarList *> = true;
template <> constexpr bool converts<at::ArrayRef<bool>, const aclBoolArray *> = true;
template <> constexpr bool converts<at::IntArrayRef, const aclIntArray *> = true;
template <> constexpr bool converts<at::OptionalIntArrayRef, const aclIntArray *> = true;
template <> constexpr bool converts<std::optional<at::IntArrayRef>, const aclIntArray *> = true;

template <typename T> c10::IValue Value(const T &value) { return value; }
inline c10::IValue Value(char *text) { return text ? c10::IValue(text) : c10::IValue(); }

inline std::string last_function;
inline c10::impl::GenericList last_arguments(c10::AnyType::get());

// The tests declare each aclnn function as an alias of this, with the types of its parameters.
template <typename... Declared> struct Function {
    // As in the real macros, a temporary does not bind to these references.
    template <typename... Given> static void Call(const char *name, Given &...arguments)
    {
        static_assert(sizeof...(Given) == sizeof...(Declared), "wrong number of arguments");
        static_assert((converts<std::remove_const_t<Given>, Declared> && ...), "an argument has the wrong type");
        last_function = name;
        last_arguments = c10::impl::GenericList(c10::AnyType::get());
        (last_arguments.push_back(Value(arguments)), ...);
    }
};

inline void LastCall(const c10::OperatorHandle &, torch::jit::Stack *stack)
{
    torch::jit::push(*stack, last_function, last_arguments);
}

}  // namespace recording

#define RECORD_CALL(function, ...) function::Call(#function, __VA_ARGS__)

TORCH_LIBRARY(recording, library)
{
    library.def("last_call() -> (str, Any[])", torch::CppFunction::makeFromBoxedFunction<&recording::LastCall>());
}
