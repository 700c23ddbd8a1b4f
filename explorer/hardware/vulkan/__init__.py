"""Vulkan devices as TVM sees them, and the files that describe them."""
