"""Where the time goes: an estimate of when each instruction of a trace would run on a device."""
