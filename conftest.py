def pytest_collectstart(collector):
    """nbval must pass over the note that tools/run_notebooks.py puts on a folded output."""
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("text/markdown",)
