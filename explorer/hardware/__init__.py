"""Architectures, buffers and data paths, as frozen data. docs/hardware.md gives the sources."""
