import os
import shutil

import pytest


@pytest.fixture(scope="module", params=["g++", "clang++"])
def compiler(request):
    """Each compiler in turn, as CXX. In CI a missing one fails the test instead of skipping it."""
    if not shutil.which(request.param) and not os.environ.get("CI"):
        pytest.skip(f"{request.param} is not installed")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CXX", request.param)
        yield request.param
