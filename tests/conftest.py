import os
from pathlib import Path

import pytest

from metrics.messages import as_flag_text, option_wording

SHARED_DATA = Path(os.environ.get("BOXSCORE_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")


@pytest.fixture(scope="session")
def shared_data():
    """Public ground truth and real models' output, kept beside the project."""
    if not SHARED_DATA.is_dir():
        pytest.skip("The public data sets are absent; see docs/testing.md")
    return SHARED_DATA


@pytest.fixture(autouse=True, scope="session")
def scratch_store(tmp_path_factory):
    """No test, and no server that one starts, touches the user's own projects."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BOXSCORE_STORE", str(tmp_path_factory.mktemp("store")))
        yield


@pytest.fixture(autouse=True)
def remedies_name_flags():
    """Tests know an option by its flag. test_kept_fields.py covers the other wordings."""
    token = option_wording.set(as_flag_text)
    yield
    option_wording.reset(token)


def pytest_itemcollected(item):
    if "browser" in item.fixturenames:
        item.add_marker(pytest.mark.slow)


def pytest_sessionfinish(session):
    """With the data at hand, CI has no reason to skip anything."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") == "true" and SHARED_DATA.is_dir() and reporter.stats.get("skipped"):
        reporter.write_line("\nTests were skipped in CI.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
