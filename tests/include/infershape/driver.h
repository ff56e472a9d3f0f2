// What the driver needs from a runtime: to run one request on the registered functions.
#pragma once
#include <cstdint>
#include <string>
#include <vector>

namespace driver {
using Ints = std::vector<int64_t>;

struct Tensor {
    int dtype = 0;
    std::string format;
    Ints shape;
    bool is_constant = false;
    std::vector<char> data;
};

struct Attribute {
    std::string kind;                    // "one" value or string, a "list", or a list of "lists"
    std::vector<std::vector<char>> rows; // the items as they lie in memory; only "lists" has other than one row
    size_t item_size = 0;
};

struct Request {
    std::string function; // "shape" or "dtype"
    std::string op;
    std::string missing; // the part of the context that is null, or "nothing"
    std::vector<std::vector<Tensor>> inputs;
    Ints output_counts;
    std::vector<Attribute> attributes;
};

struct Answer {
    bool is_registered = false;
    uint32_t status = 0;
    std::vector<Ints> shapes; // for each output tensor
    Ints dtypes;
    Ints data_dependencies;
    size_t allocations = 0;
};

Answer Run(const Request& request);

// How often the program has allocated so far.
size_t Allocations();
} // namespace driver
