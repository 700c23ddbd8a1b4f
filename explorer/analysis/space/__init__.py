"""Where the space goes: which bytes of each on-chip tensor a run touches, and when."""
