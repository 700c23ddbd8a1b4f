// Kernels include the Matmul library by this name.
#include "kernel_operator.h"
#include "explorer/cube_matmul.h"
