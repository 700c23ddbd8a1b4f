// Every instruction but the cube's: first those that run, then those that are only declared.
// docs/ascendc-support.md lists them.
#pragma once

#include "arithmetic.h"
#include "cast.h"
#include "compare.h"
#include "copy.h"
#include "cores.h"
#include "gather.h"
#include "library.h"
#include "library_by_policy.h"
#include "logic.h"
#include "mask.h"
#include "no_effect.h"
#include "numeric_limits.h"
#include "reduce.h"
#include "reduce_all.h"
#include "scalar_math.h"
#include "tensor_list.h"
#include "traits.h"
#include "transpose.h"
#include "vector_copy.h"

#include "declared_library.h"
#include "declared_registers.h"
#include "declared_system.h"
#include "declared_vector.h"
#include "intrinsics.h"
