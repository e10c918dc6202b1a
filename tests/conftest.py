import os

import pytest


@pytest.fixture(scope="session")
def missing():
    """Skip because something is not on this machine, unless this run may not skip."""

    def skip(reason):
        (pytest.fail if os.environ.get("EXPERIENCE_TEST_NO_SKIPS") else pytest.skip)(reason)

    return skip
