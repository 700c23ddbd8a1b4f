"""The player, and the panels that put controls above it."""
