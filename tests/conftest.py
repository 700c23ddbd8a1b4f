import os

import pytest
from hypothesis import HealthCheck, settings

import explorer as ex

settings.register_profile(
    "repeatable",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("repeatable")


@pytest.fixture
def chinese_font():
    from explorer.render.fonts import families

    if families("中", False) == families("a", False):
        if os.environ.get("CI"):
            pytest.fail("CI must test pictures in Chinese, but no font has its characters.")
        pytest.skip("Pictures in Chinese skipped: install fonts-noto-cjk.")


@pytest.fixture
def english_afterwards():
    yield
    ex.set_language("en")
