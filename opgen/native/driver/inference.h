// Run one call on the functions that the user's file has registered.
#pragma once
#include "guarded_memory.h"
#include "json.h"
#include "request.h"

namespace driver {
extern GuardedMemory tensor_values;
extern GuardedMemory attribute_values;

JsonObject DescribeRegistrations();

// Sets `asked_for_chip` as soon as the function does so, since it may never return.
JsonObject Infer(const Batch& batch, const Call& call, bool& asked_for_chip);
} // namespace driver
