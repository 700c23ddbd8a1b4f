"""The operands of cube instructions, as matrices of fractals."""
