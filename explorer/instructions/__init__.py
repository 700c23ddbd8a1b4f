"""The instructions, one module per family. Each turns its arguments into moves and findings."""
