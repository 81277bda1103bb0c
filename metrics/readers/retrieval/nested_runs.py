"""Judgements and runs as `{query: {document: number}}`, `{query: [hits]}` or a record for each query."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from metrics.messages import InputError, Message
from metrics.readers.retrieval.columns import DOCUMENT, RANK, RELEVANCE, ROLES, SCORE
from metrics.readers.tables.json_tables import frame_records
from metrics.readers.tables.reading import from_records
from metrics.readers.tables.score_tables import table_with_rows
from metrics.readers.tables.table import Table

POSITION = "position in list"


def from_nested(value: object, name: str) -> Table | None:
    """None where the value is something else, such as a table given by columns."""
    if isinstance(value, list):
        return _from_queries(value, name)
    if not isinstance(value, Mapping):
        return None
    if "mteb_model_meta" in value:
        subsets = (each for key, each in value.items() if key != "mteb_model_meta" and isinstance(each, dict))
        splits = [split for subset in subsets for split in subset.values()]
        return from_nested(splits[0], name) if len(splits) == 1 else None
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
        return _from_queries([{"query": query, "hits": hits} for query, hits in value.items()], name)
    # A set has no order, so it can only be judgements.
    if any(isinstance(inner, set) for inner in value.values()):
        return _table([(query, each, 1) for query, each, _ in rows], "relevance", name)
    return _table(rows, POSITION, name)


def _from_queries(records: list[Any], name: str) -> Table | None:
    """A record for each query, with one list of hits, or a list of documents and one of scores."""
    rows = []
    for record in records:
        if not isinstance(record, dict) or (hits := _hits_in(record)) is None:
            return None
        # RankLLM keeps a query's id and text together.
        about = record["query"] if isinstance(record.get("query"), dict) else {}
        said = {key: each for key, each in (record | about).items() if isinstance(each, str | int)}
        rows += [
            said | {key: each for key, each in hit.items() if not isinstance(each, dict)} for hit in hits
        ]
    return from_records(name, rows) if rows else None


def _hits_in(record: dict[str, Any]) -> list[dict[str, Any]] | None:
    lists = {
        str(key).removesuffix("s"): each for key, each in record.items() if isinstance(each, list | tuple)
    }
    is_one_hit = DOCUMENT.find(str(k) for k, each in record.items() if isinstance(each, str | int))
    if is_one_hit or len(set(map(len, lists.values()))) != 1:
        return None
    hits = [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    if DOCUMENT.find(lists) is None:
        if len(lists) > 1:
            return None
        (listed,) = lists.values()
        pairs = (isinstance(each, list | tuple) and len(each) == 2 for each in listed)
        hits = (
            [dict(zip(("document", "score"), each, strict=True)) for each in listed]
            if all(pairs)
            else [*listed]
        )
    if not all(isinstance(hit, dict) for hit in hits):
        return None
    is_ordered = bool(hits) and not any(role.find(map(str, hits[0])) for role in (SCORE, RANK, RELEVANCE))
    return [hit | {POSITION: at} for at, hit in enumerate(hits, 1)] if is_ordered else hits


def _are_headings(keys: Iterable[Any]) -> bool:
    """One such key may be a query that happens to be called “q”."""
    names = list(map(str, keys))
    return len(names) < 100 and sum(role.find(names) is not None for role in ROLES) > 1


def _table(rows: Sequence[tuple[Any, Any, Any]], heading: str, name: str) -> Table:
    if not rows:
        raise InputError(
            Message("It lists no documents."), Message("Give at least one for a query."), file=name
        )
    queries, documents, values = zip(*rows, strict=True)
    columns = {"query": list(map(str, queries)), "document": list(map(str, documents)), heading: values}
    return replace(table_with_rows(columns), name=name)
