"""The widget that plays scenes in a notebook."""
