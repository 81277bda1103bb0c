"""Nothing that a release offered to programs is gone or changed. Each JSON file here is one release."""

import json
from pathlib import Path

import pytest

import metrics
from tests.released.python_calls import CALLS, names_for_calls, plain
from tests.released.surface import PARTS

RELEASES = [json.loads(path.read_text(encoding="utf-8")) for path in Path(__file__).parent.glob("*.json")]
RESULTS = [each for release in RELEASES for each in release["python"].items()]


@pytest.fixture(scope="module")
def names(tmp_path_factory):
    return names_for_calls(tmp_path_factory.mktemp("released"))


def assert_holds(now, released):
    """A mapping may have gained keys."""
    if isinstance(released, dict):
        for key, value in released.items():
            assert_holds(now[key], value)
    elif isinstance(released, list):
        for pair in zip(now, released, strict=True):
            assert_holds(*pair)
    else:
        assert now == pytest.approx(released, abs=1e-6)


@pytest.mark.parametrize("part", PARTS)
def test_what_was_released_is_still_there(part):
    released = {each for release in RELEASES for each in release[part]}
    assert released
    assert released - set(PARTS[part]()) == set()


@pytest.mark.parametrize(("call", "released"), RESULTS, ids=[call[:60] for call, _ in RESULTS])
def test_a_documented_call_gives_what_it_gave(call, released, names):
    assert_holds(plain(eval(call, names)), released)


def test_every_listed_call_has_a_released_result():
    assert set(CALLS) <= {call for call, _ in RESULTS}


def test_a_saved_project_of_masks_opens_to_its_numbers_and_pixels():
    result = metrics.evaluate_segmentation(Path(__file__).with_name("version-2-masks.boxscore"))
    assert result.values() == pytest.approx({"shares": 0.8, "polygons": 1})
    assert result.inputs.pixels("polygons", "a")[1].tolist() == [[0, 1, 1, 0]] * 2
