"""What the binary and the multiclass views share."""

from __future__ import annotations

import streamlit as st

from dashboard.i18n.language import tr
from dashboard.output.figures.matrix import Cell, others_label
from dashboard.output.tables.classification import own_headings
from dashboard.output.text import for_markdown, number
from dashboard.widgets.headline import Tile
from dashboard.widgets.tables import csv_download, show_table
from metrics.classification.evaluation import Classifier, rows_in_cell

MOST_SHOWN = 1000


def accuracy_tile(accuracy: float, baseline: float) -> Tile:
    guessing = tr("guessing gets {value}", value=number(baseline))
    return Tile("accuracy", number(accuracy), guessing if accuracy > baseline else f"⚠ {guessing}", wide=True)


def show_rows(model: Classifier, cell: Cell, threshold: float) -> None:
    """In a dialog, because the page has no room under the matrix on a small screen."""
    classes = model.predictions.classes
    truth, predicted = (
        for_markdown(others_label(len(each), classes) if len(each) > 1 else classes[each[0]]) for each in cell
    )
    in_title = [name for name, each in zip(("truth", "predicted"), cell, strict=True) if len(each) == 1]

    @st.dialog(
        tr("Truth “{truth}”, predicted “{predicted}”", truth=truth, predicted=predicted), width="medium"
    )
    def listing() -> None:
        rows = rows_in_cell(model, cell.rows, cell.columns, threshold)
        shown = rows.head(MOST_SHOWN).drop(columns=in_title)
        st.caption(
            tr(
                "{shown:,} of {count:,} row shown",
                "{shown:,} of {count:,} rows shown",
                shown=len(shown),
                count=len(rows),
            )
        )
        if len(rows):
            show_table(shown, key="cell_rows", headings=own_headings(), most_rows=12, downloads=False)
            csv_download(lambda: rows, key="rows")

    listing()
