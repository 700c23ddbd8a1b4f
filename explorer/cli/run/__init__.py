"""`buffer-explorer run`: run a file on the simulator, and report its findings."""
