// Another path to the same header.
#include "ascendc/host_api/tiling/template_argument.h"
