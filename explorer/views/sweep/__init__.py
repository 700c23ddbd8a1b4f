"""The sweep view: estimated time and peak occupancy, value by value."""
