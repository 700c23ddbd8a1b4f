"""Views that put several targets side by side."""
