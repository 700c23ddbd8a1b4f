// AscendC for the host's compiler. These headers hold types, and forward each call to the
// simulator: every rule lives once, in Python. Start with explorer/bridge.h.
#pragma once

#include "explorer/dialect.h"
#include "explorer/launch.h"
#include "explorer/own_pool.h"
#include "explorer/pipe.h"
#include "explorer/print.h"
#include "explorer/tiling.h"

#include "explorer/cube.h"
#include "explorer/instructions.h"
