"""A long JSON list is read in slices, whatever its records' lengths and keys."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metrics.detection.geometry.packed_rles import RlePacker
from metrics.readers.files import json_columns
from metrics.readers.files.json_columns import read_columns

NUMBERS = st.integers(-(2**53) + 1, 2**53 - 1) | st.floats(allow_nan=False, allow_infinity=False)
TEXTS = st.sampled_from(["", "7", "猫", '"', "\\", "}, {", '}, {"a": 1}', "[["])
KEYS = st.sampled_from(["id", "bbox", "score", "file name", "segmentation"])
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=5,
)
RLES = st.fixed_dictionaries({"size": st.just([4, 5]), "counts": st.sampled_from(["d0", "1120\\0"])})
KINDS = st.sampled_from([NUMBERS, st.lists(NUMBERS, min_size=4, max_size=4), TEXTS, RLES, ANYTHING])


@st.composite
def record_lists(draw):
    """Mostly alike, as the fast path wants them, with a few of any other shape."""
    usual = st.fixed_dictionaries(draw(st.dictionaries(KEYS, KINDS, min_size=1)))
    records = draw(st.lists(usual, max_size=12))
    for odd in draw(st.lists(st.dictionaries(KEYS, ANYTHING) | ANYTHING, max_size=2)):
        records.insert(draw(st.integers(0, len(records))), odd)
    return records


def comparable(value):
    """1 and 1.0 are one number, True is none, and NaN equals itself. A mask may be left undecoded."""
    if isinstance(value, bytes):
        return comparable(json.loads(value))
    if isinstance(value, list | tuple):
        return [comparable(each) for each in value]
    if isinstance(value, dict):
        return {key: comparable(each) for key, each in value.items()}
    return ("flag", value) if isinstance(value, bool) else "NaN" if value != value else value


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(record_lists(), st.sampled_from([1, 60, 300, 1 << 17]), st.sampled_from([None, 1]))
def test_the_columns_are_those_of_plain_decoding(records, slice_bytes, indent):
    data = json.dumps(records, indent=indent).encode()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_columns, "_SLICE_BYTES", slice_bytes)
        columns, count = read_columns(data, "a.json", bulky={"segmentation": RlePacker})
    plain = [each if isinstance(each, dict) else {} for each in json.loads(data)]
    assert count == len(plain)
    assert {key: comparable(np.asarray(column).tolist()) for key, column in columns.items()} == {
        key: comparable([each.get(key) for each in plain]) for record in plain for key in record
    }


@pytest.mark.parametrize("odd", [None, {"at": "text"}, {"other": 1}])
def test_records_that_shrink_or_change_keep_their_places(odd):
    records = [{"at": at, "pair": [at, at / 2], "note": "x" * 2000 * (at < 300)} for at in range(40_000)]
    if odd:
        records[20_000] |= odd
    columns, count = read_columns(json.dumps(records).encode(), "a.json", bulky={})
    assert count == len(records) and columns.keys() == {key for each in records for key in each}
    for key, column in columns.items():
        assert column.tolist() == [each.get(key) for each in records]
