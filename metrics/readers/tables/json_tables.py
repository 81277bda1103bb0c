"""The shapes other than a list of records in which pandas writes a table as JSON."""

from __future__ import annotations

from typing import Any


def frame_records(value: Any) -> list[Any] | None:
    """The rows, or None where the value has none of those shapes. An unnamed index gets the key ""."""
    if not isinstance(value, dict) or not value:
        return None
    if set(value) == {"schema", "data"} and isinstance(value["data"], list):
        return value["data"]
    if set(value) - {"index"} == {"columns", "data"}:
        return _from_split(value["columns"], value["data"])
    first = next(iter(value.values()))
    if not all(
        isinstance(inner, dict) and inner and inner.keys() == first.keys() for inner in value.values()
    ):
        return None
    is_by_row = _are_numbers(value) or (len(value) > len(first) and not _are_numbers(first))
    if is_by_row:
        return [{"": index, **row} for index, row in value.items()]
    return [{"": index, **{heading: column[index] for heading, column in value.items()}} for index in first]


def _from_split(headings: Any, rows: Any) -> list[Any] | None:
    if not isinstance(headings, list) or not isinstance(rows, list):
        return None
    if not all(isinstance(row, list) and len(row) == len(headings) for row in rows):
        return None
    return [dict(zip(map(str, headings), row, strict=True)) for row in rows]


def _are_numbers(keys: dict[Any, Any]) -> bool:
    return all(str(key).isdigit() for key in keys)
