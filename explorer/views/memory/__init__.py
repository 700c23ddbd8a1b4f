"""The memory view: the bytes that each instruction reads and writes."""
