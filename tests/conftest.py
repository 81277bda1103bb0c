import os
from pathlib import Path

import pytest

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    """Public ground truth and real models' output, kept beside the project."""
    if not SHARED_DATA.is_dir():
        pytest.skip("../shared/data is absent")
    return SHARED_DATA


def pytest_sessionfinish(session):
    """With the data at hand, CI has no reason to skip anything."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") == "true" and SHARED_DATA.is_dir() and reporter.stats.get("skipped"):
        reporter.write_line("\nTests were skipped in CI.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
