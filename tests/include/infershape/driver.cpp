// Reads requests from standard input, and prints a line of JSON for each. tests/support/inference.py writes them.
//
// A request is words and numbers in the order of the fields of `Request`. A list is its length and then its items.
#include "driver.h"

#include <iostream>

// The address sanitizer sees every allocation, whether by `new` or by `malloc`.
extern "C" int __sanitizer_install_malloc_and_free_hooks(
    void (*on_malloc)(const volatile void*, size_t), void (*on_free)(const volatile void*));

namespace driver {
namespace {
size_t allocations = 0;

template <typename T>
void Read(T& value)
{
    std::cin >> value;
}

void Read(char& byte)
{
    int number = 0;
    Read(number);
    byte = static_cast<char>(number);
}

void Read(Tensor& tensor);
void Read(Attribute& attribute);

template <typename T>
void Read(std::vector<T>& items)
{
    size_t size = 0;
    Read(size);
    items = std::vector<T>(size); // with no spare capacity, so that the sanitizer sees a read past the end
    for (T& item : items) {
        Read(item);
    }
}

template <typename... T>
bool ReadAll(T&... fields)
{
    (Read(fields), ...);
    return static_cast<bool>(std::cin);
}

void Read(Tensor& tensor)
{
    ReadAll(tensor.dtype, tensor.format, tensor.shape, tensor.is_constant, tensor.data);
}

void Read(Attribute& attribute)
{
    ReadAll(attribute.kind, attribute.rows, attribute.item_size);
}

template <typename T>
std::ostream& operator<<(std::ostream& stream, const std::vector<T>& items)
{
    stream << '[';
    for (size_t index = 0; index < items.size(); ++index) {
        stream << (index == 0 ? "" : ",") << items[index];
    }
    return stream << ']';
}

void Print(const Answer& answer)
{
    std::cout << std::boolalpha << "\nANSWER {\"is_registered\":" << answer.is_registered
              << ",\"status\":" << answer.status << ",\"shapes\":" << answer.shapes << ",\"dtypes\":" << answer.dtypes
              << ",\"data_dependencies\":" << answer.data_dependencies << ",\"allocations\":" << answer.allocations
              << "}" << std::endl;
}
} // namespace

size_t Allocations()
{
    return allocations;
}
} // namespace driver

int main()
{
    using namespace driver;
    __sanitizer_install_malloc_and_free_hooks(
        [](const volatile void*, size_t) { ++allocations; }, [](const volatile void*) {});
    Request request;
    while (ReadAll(request.function, request.op, request.missing, request.inputs, request.output_counts, request.attributes)) {
        Print(Run(request));
    }
    return std::cin.eof() ? 0 : 1;
}
