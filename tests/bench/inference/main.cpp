// Usage: main OP CALLS. Prints the nanoseconds for one call, and then the output's extents.
#include <chrono>
#include <cstdio>
#include <map>
#include <string>

#include "register/op_impl_registry.h"

namespace {
std::map<std::string, gert::InferShapeFunction>& Registry()
{
    static std::map<std::string, gert::InferShapeFunction> functions;
    return functions;
}
} // namespace

gert::Registration& gert::Registration::InferShape(InferShapeFunction function)
{
    Registry()[op] = function;
    return *this;
}

const void* gert::RuntimeAttrs::Find(size_t index) const
{
    return index < count ? values[index] : nullptr;
}

int main(int, char** arguments)
{
    const std::string op = arguments[1];
    const long calls = std::stol(arguments[2]);
    const gert::InferShapeFunction infer = Registry().at(op);

    gert::Shape x{8, 16, 128, 64};
    gert::Shape w = op.find("Matmul") == 0 ? gert::Shape{64, 256} : gert::Shape{16, 1, 64};
    gert::Shape y;
    const gert::ContinuousVector axes{2, {1, -1}};
    const bool keep = false;
    const gert::Node node{2, 1, {{0, 1}, {1, 1}}, {{0, 1}}, {2, {&axes, &keep}}};
    gert::Slot slots[] = {{&x}, {&w}, {&y}};
    gert::InferShapeContext context{{2, 1, &node, {slots, slots + 1, slots + 2}}};

    const auto start = std::chrono::steady_clock::now();
    for (long call = 0; call < calls; ++call) {
        if (infer(&context) != ge::GRAPH_SUCCESS) {
            return 1;
        }
    }
    const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;

    std::printf("%f", elapsed.count() / static_cast<double>(calls));
    for (size_t axis = 0; axis < y.GetDimNum(); ++axis) {
        std::printf(" %lld", static_cast<long long>(y[axis]));
    }
    std::printf("\n");
}
