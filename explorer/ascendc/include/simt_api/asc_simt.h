// SIMT code calls the C library's functions. All else that this would declare is in kernel_operator.h.
#include <math.h>

#include "kernel_operator.h"
