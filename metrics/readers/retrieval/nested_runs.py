"""Judgements and runs given as `{query: {document: number}}` or `{query: [documents]}`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from metrics.messages import InputError, Message
from metrics.readers.retrieval.columns import HEADINGS
from metrics.readers.tables.column_names import find_column
from metrics.readers.tables.json_tables import frame_records
from metrics.readers.tables.reading import from_records
from metrics.readers.tables.score_tables import table_with_rows
from metrics.readers.tables.table import Table

POSITION = "position in list"


def from_nested(value: object, name: str) -> Table | None:
    """None where the value is something else, such as a table given by columns."""
    if not isinstance(value, Mapping):
        return None
    records = frame_records(value)
    if records and isinstance(records[0], dict) and _are_headings(records[0]):
        return from_records(name, records)
    if all(isinstance(inner, Mapping) for inner in value.values()):
        rows = [
            (query, document, number) for query, inner in value.items() for document, number in inner.items()
        ]
        return _table(rows, "score", name)
    if _are_headings(value) or not all(isinstance(inner, list | tuple | set) for inner in value.values()):
        return None
    rows = [(query, each, at) for query, inner in value.items() for at, each in enumerate(inner, 1)]
    if not all(isinstance(each, str | int | np.integer) for _, each, _ in rows):
        return None
    # A set has no order, so it can only be judgements.
    if any(isinstance(inner, set) for inner in value.values()):
        return _table([(query, each, 1) for query, each, _ in rows], "relevance", name)
    return _table(rows, POSITION, name)


def _are_headings(keys: Iterable[Any]) -> bool:
    """One such key may be a query that happens to be called “q”."""
    names = list(map(str, keys))
    return len(names) < 100 and sum(find_column(names, each) is not None for each in HEADINGS.values()) > 1


def _table(rows: Sequence[tuple[Any, Any, Any]], heading: str, name: str) -> Table:
    if not rows:
        raise InputError(
            Message("It lists no documents."), Message("Give at least one for a query."), file=name
        )
    queries, documents, values = zip(*rows, strict=True)
    columns = {"query": list(map(str, queries)), "document": list(map(str, documents)), heading: values}
    return replace(table_with_rows(columns), name=name)
