"""A long JSON list is read in slices, whatever its records' lengths and keys."""

import json

import pytest

from metrics.readers.files.json_columns import read_columns


@pytest.mark.parametrize("odd", [None, {"at": "text"}, {"other": 1}])
def test_records_that_shrink_or_change_keep_their_places(odd):
    records = [{"at": at, "pair": [at, at / 2], "note": "x" * 2000 * (at < 300)} for at in range(40_000)]
    if odd:
        records[20_000] |= odd
    columns, count = read_columns(json.dumps(records).encode(), "a.json", bulky={})
    assert count == len(records) and columns.keys() == {key for each in records for key in each}
    for key, column in columns.items():
        assert column.tolist() == [each.get(key) for each in records]
