"""oneDNN's quantized reorder and matmul, and an MX matmul, as programs for a Machine."""
