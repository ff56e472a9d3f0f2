// What a file from msopgen needs besides inference: the def, which registers it, and the macros for tiling data.
#pragma once
#include "registry.h"
