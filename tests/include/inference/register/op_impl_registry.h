// Only this part of the stand-in, so that generated code which needs another part does not compile.
#include "../../../../opgen/native/stand_in/registry.h"
