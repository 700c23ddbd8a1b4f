import os

os.environ["BUFFER_EXPLORER_LANG"] = "en"  # The tests start in English, whoever runs them.


def pytest_configure(config):
    """The tests' builds stay out of the user's own cache."""
    os.environ.setdefault("BUFFER_EXPLORER_CACHE", str(config.rootpath / ".pytest_cache"))


def pytest_collectstart(collector):
    """nbval must pass over the note that tools/run_notebooks.py puts on a folded output."""
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("text/markdown",)
