"""The map view: addresses against time."""
