"""The shapes in which a table is written as JSON, pandas' among them."""

from __future__ import annotations

from typing import Any

from metrics.messages import InputError, Message


def table_records(value: list[Any] | dict[str, Any], file: str) -> list[Any]:
    """The rows of a list or an object. An object of no known shape is one row."""
    if isinstance(value, list):
        return value
    if (records := frame_records(value)) is not None:
        return records
    columns = list(value.values())
    if not all(isinstance(column, list) for column in columns):
        return [value]
    if len(columns) == 1 and columns[0] and isinstance(columns[0][0], dict):
        return list(columns[0])  # Records under a key such as "predictions".
    if len(set(map(len, columns))) > 1:
        raise InputError(
            Message("Its columns differ in length."), Message("Write each row as a JSON object."), file=file
        )
    return [dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True)]


def frame_records(value: Any) -> list[Any] | None:
    """The rows, or None where the value has none of pandas' shapes. An unnamed index gets the key ""."""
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
