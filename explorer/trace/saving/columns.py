"""The two tables that have a row for each instruction, and for each of its operands."""

import numpy as np

ROWS_AT_A_TIME = 4096  # so that few rows are Python objects at once
RECORD = np.dtype(
    [
        ("call", "<u4"),
        ("location", "<u4"),
        ("core", "<u2"),
        ("is_simulated", "?"),
        ("has_scalar", "?"),
        ("scalar", "V8"),  # in the type of the first operand
        ("element", "<u8"),
    ]
)
OPERAND = np.dtype([("allocation", "<u4"), ("address", "<u8"), ("end", "<u8")])
