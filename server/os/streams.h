/* Part of os.h. */
#include "os/os.h"
