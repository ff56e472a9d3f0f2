#include "../../../../opgen/native/stand_in/logging.h"
