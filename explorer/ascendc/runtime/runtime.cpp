// The runtime is compiled as one file, which is quicker than four.
#include "channel.cpp"
#include "cores.cpp"
#include "device_memory.cpp"
#include "process.cpp"
