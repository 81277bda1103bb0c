"""Nothing that a release offered to programs is gone. Each JSON file here is one release."""

import json
from pathlib import Path

import pytest

from tests.released.surface import PARTS

RELEASES = sorted(Path(__file__).parent.glob("*.json"))


@pytest.mark.parametrize("part", PARTS)
def test_what_was_released_is_still_there(part):
    released = {each for path in RELEASES for each in json.loads(path.read_text(encoding="utf-8"))[part]}
    assert released
    assert released - set(PARTS[part]()) == set()
