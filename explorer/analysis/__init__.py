"""Questions asked of a finished trace. The answers are plain data."""
