// The calls that opgen sends. opgen/native/requests.py writes them, and describes their form.
#pragma once
#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

#include <unistd.h>

namespace driver {
using Ints = std::vector<int64_t>;
using Bytes = std::string;

struct Tensor {
    int64_t dtype = 0;
    int64_t format = 0;
    Ints shape;
    Ints largest_shape; // for InferShapeRange, which takes `shape` as the smallest
    bool is_constant = false;
    Bytes data;
};

struct Attribute {
    std::string kind; // "absent", "one" value or string, a "list", or a list of "lists"
    size_t item_size = 1;
    std::vector<Bytes> rows; // the items as they lie in memory; only "lists" can have several rows
};

struct Call {
    std::vector<std::vector<Tensor>> inputs;
    Ints output_counts;
    std::vector<Attribute> attributes;
};

struct Batch {
    std::string function;
    std::string op;
    std::string chip;
    std::vector<Call> calls;
};

// Ends the program when opgen closes the channel.
class RequestReader {
public:
    explicit RequestReader(int channel) : stream_(fdopen(channel, "r")) {}

    void Read(Batch& batch)
    {
        batch.function = Word();
        Read(batch.op);
        Read(batch.chip);
        Read(batch.calls);
    }

private:
    void Read(Call& call)
    {
        Read(call.inputs);
        Read(call.output_counts);
        Read(call.attributes);
    }

    void Read(Tensor& tensor)
    {
        Read(tensor.dtype);
        Read(tensor.format);
        Read(tensor.shape);
        Read(tensor.largest_shape);
        tensor.is_constant = Word() == "1";
        if (tensor.is_constant) {
            Read(tensor.data);
        }
    }

    void Read(Attribute& attribute)
    {
        attribute.kind = Word();
        attribute.item_size = std::stoul(Word());
        Read(attribute.rows);
    }

    template <typename Item>
    void Read(std::vector<Item>& items)
    {
        items.resize(std::stoul(Word()));
        for (Item& item : items) {
            Read(item);
        }
    }

    void Read(int64_t& number) { number = std::stoll(Word()); }

    void Read(Bytes& bytes)
    {
        const std::string word = Word();
        for (size_t at = 1; at < word.size(); at += 2) {
            bytes += static_cast<char>(Digit(word[at]) * 16 + Digit(word[at + 1]));
        }
    }

    static int Digit(char hex) { return hex <= '9' ? hex - '0' : hex - 'a' + 10; }

    std::string Word()
    {
        std::string word;
        for (int next = getc(stream_); next != ' ' && next != '\n'; next = getc(stream_)) {
            if (next == EOF) {
                _exit(0);
            }
            word += static_cast<char>(next);
        }
        return word;
    }

    FILE* stream_;
};
} // namespace driver
