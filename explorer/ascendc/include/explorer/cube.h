// The cube unit's calls. A matrix product goes GM -> L1 -> L0A and L0B -> L0C, and out by Fixpipe.
// explorer/ascendc/bridge/cube.py receives them. The Matmul library is in cube_matmul.h.
// As in params.h, fields are wider than on a device, so that a value that would wrap is reported.
#pragma once

#include "cube_copy.h"
#include "cube_fixpipe.h"
#include "cube_load.h"
#include "cube_load_3d.h"
#include "cube_mmad.h"
#include "cube_tiling.h"
#include "cube_unsimulated.h"
