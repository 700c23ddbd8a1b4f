"""The time view: estimates on an axis of time."""
