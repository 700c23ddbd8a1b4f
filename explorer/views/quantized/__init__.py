"""Views of a quantized run: one element's arithmetic, and the error."""
