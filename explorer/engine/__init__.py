"""Simulated bytes, and the trace of everything that read or wrote them."""
