"""What the views of all kinds of classifier share."""

from __future__ import annotations

import streamlit as st

from dashboard.i18n.language import tr
from dashboard.output.figures import classification as figures
from dashboard.output.figures.matrix import Cell, others_label
from dashboard.output.tables.classification import families_title, family_sentences, own_headings
from dashboard.output.tables.comparison import family_headings
from dashboard.output.text import for_markdown, markdown_list, number
from dashboard.state import url
from dashboard.widgets.charts import show_chart
from dashboard.widgets.choices import url_multiselect
from dashboard.widgets.headline import Tile
from dashboard.widgets.tables import csv_download, show_table
from metrics.classification.binary import DEFAULT_THRESHOLD, BinaryEvaluation
from metrics.classification.by_class import AREAS
from metrics.classification.evaluation import ClassificationResult, Thresholds, rows_in_cell
from metrics.classification.multiclass import MulticlassEvaluation
from metrics.classification.multilabel import MultilabelEvaluation

MOST_SHOWN = 1000
MOST_CURVES = 10


def accuracy_tile(accuracy: float, baseline: float, label: str | None = None) -> Tile:
    guessing = tr("guessing gets {value}", value=number(baseline))
    note = guessing if accuracy > baseline else f"⚠ {guessing}"
    return Tile("accuracy", number(accuracy), note, label, wide=True)


def mean_tiles(means: dict[str, float], *, has_scores: bool) -> list[Tile]:
    return [
        Tile(term, number(value), tr("macro mean") if has_scores or term not in AREAS else tr("needs scores"))
        for term, value in means.items()
    ]


def show_curves(
    model: MulticlassEvaluation | MultilabelEvaluation, thresholds: Thresholds = DEFAULT_THRESHOLD
) -> None:
    if not model.has_scores:
        st.info(tr("This needs scores, and the model has predicted labels only."))
        return
    chosen = url_multiselect(
        tr("Classes"),
        {name: name for name in model.predictions.classes},
        key="curves",
        placeholder=tr("The weakest classes"),
        max_selections=max(MOST_CURVES, len(url.read_all("curves"))),
        label_visibility="collapsed",
    )
    charts = figures.class_curve_figures(model, chosen or figures.weakest_classes(model, 6), thresholds)
    for column, figure, key in zip(st.columns(2), charts, ("class_pr", "class_roc"), strict=True):
        with column:
            show_chart(figure, key=key, height="clamp(330px, 100vh - 420px, 40vw)")


def show_families(result: ClassificationResult, thresholds: Thresholds) -> None:
    if families := result.families(thresholds):
        st.subheader(families_title(result))
        show_table(families.table, key="families", headings=family_headings())
        st.markdown(markdown_list(family_sentences(result, families)))


def show_rows(model: BinaryEvaluation | MulticlassEvaluation, cell: Cell, threshold: float) -> None:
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
