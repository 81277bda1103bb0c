"""Choosing a sheet of the workbooks on the classification and retrieval pages."""

from __future__ import annotations

from dashboard.data.own_data import Attempt, Files, column_picker, page_state
from metrics.readers.files.sources import open_source
from metrics.readers.tables.workbooks import sheet_names


def sheet_picker(label: str, chosen: Files, *, page: str, key: str) -> str | None:
    """Drawn only where a workbook has several sheets."""
    state = page_state(page)
    listed: Attempt[list[list[str]]] = state.setdefault(key, Attempt())
    listed.update(
        chosen, lambda: [sheet_names(file) for each in chosen.uploads for file in open_source(each).files]
    )
    books = [] if listed.error else listed.value or []
    names = list(dict.fromkeys(name for book in books if len(book) > 1 for name in book))
    return (
        column_picker(label, names, key=f"{page}_{state['round']}_{chosen.serial}_{key}") if names else None
    )
