// A stand-in for the parts of CANN that inference uses. It is precompiled, and included before each file.
#ifndef OPGEN_STAND_IN_CANN_H
#define OPGEN_STAND_IN_CANN_H

// CANN's headers bring these in, and many files rely on that.
#include <algorithm>
#include <array>
#include <cinttypes>
#include <climits>
#include <cmath>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <functional>
#include <iostream>
#include <limits>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <set>
#include <sstream>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include <sys/syscall.h>
#include <unistd.h>

#include "contexts.h"
#include "half_floats.h"
#include "logging.h"
#include "opbase.h"
#include "platform.h"
#include "registry.h"
#include "securec.h"
#include "tiling.h"

#endif
