"""The cores view: GM by the core that wrote it, and the waits between cores."""
