"""Holding an output against a golden array, or against what a device gave."""
