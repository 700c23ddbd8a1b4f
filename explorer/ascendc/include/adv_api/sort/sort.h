// Kernels include this by name. What it would declare is in kernel_operator.h.
#include "kernel_operator.h"
