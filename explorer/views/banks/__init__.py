"""The banks view: which accesses of a repeat collide in UB."""
