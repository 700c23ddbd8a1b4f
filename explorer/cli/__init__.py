"""The buffer-explorer command."""
