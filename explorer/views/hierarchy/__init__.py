"""The hierarchy view: buffers, the paths between them, and how full they are."""
