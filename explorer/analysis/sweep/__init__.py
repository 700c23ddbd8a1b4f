"""One program over many tile sizes or buffer counts."""
