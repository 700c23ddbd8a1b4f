"""Broadcast as ATVC does it: the tiler, its debug log, and the kernel that runs on every core."""
