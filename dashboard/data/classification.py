"""The classification page's data: a sample, or the visitor's tables with their pickers."""

from __future__ import annotations

from dataclasses import dataclass
from importlib.resources import files

import streamlit as st

from dashboard.data.own_data import (
    Attempt,
    Files,
    column_picker,
    columns_picker,
    forget_uploads,
    kept_files,
    page_state,
)
from dashboard.data.sheet_picker import sheet_picker
from dashboard.i18n.language import tr
from dashboard.widgets.choices import bound_to_url
from dashboard.widgets.notices import show_error
from dashboard.widgets.slider import set_slider
from metrics.classification.evaluation import ClassificationResult, evaluate_classifiers
from metrics.readers.classification.reading import label_choices, open_table, read_predictions
from metrics.readers.tables.score_tables import named_inputs
from metrics.readers.tables.table import Table

PAGE = "classification"
_SAMPLE_FILES = {"screening": ["screening.csv"], "animals": ["animals-large.csv", "animals-small.csv"]}


@dataclass(frozen=True)
class Loaded:
    source: str
    result: ClassificationResult


def load_classifiers() -> Loaded:
    """Draw the controls, and give what the page should show."""
    state = page_state(PAGE)
    own: Attempt[Loaded] = state.setdefault("own", Attempt())
    upload, other = st.columns([3, 2], gap="medium")
    with upload:
        hint = tr(
            "CSV, TSV, xlsx, Parquet or JSON Lines. Give a label column, and a score column for each model, "
            "a score column for each class, or predicted labels. Several files compare as several models."
        )
        chosen = kept_files(
            tr("Tables of labels and scores"), page=PAGE, key="tables", help=hint, paste=True, adds=True
        )
    if chosen.uploads:
        _read(chosen, own)
    samples = {"screening": tr("Synthetic screening"), "animals": tr("Synthetic animal photos")}
    with other:
        if own.value is not None:
            st.button(tr("Back to the samples"), on_click=_back_to_samples)
            return own.value
        name = st.radio(tr("Sample"), **bound_to_url(samples, "sample", None))
    return Loaded(samples[name], _sample(name))


def _read(chosen: Files, own: Attempt[Loaded]) -> None:
    state = page_state(PAGE)
    opened: Attempt[list[Table]] = state.setdefault("opened", Attempt())
    sheet = sheet_picker(tr("Sheet"), chosen, page=PAGE, key="sheet")
    opened.update(
        (chosen, sheet),
        lambda: [open_table(f, sheet) for f in named_inputs(chosen.uploads, "model").values()],
    )
    if opened.error is not None:
        show_error(opened.error)
        return
    tables, key = opened.value or [], f"{PAGE}_{state['round']}_{chosen.serial}_{sheet}"
    columns = list(dict.fromkeys(column for table in tables for column in table.columns))
    with st.container(horizontal=True):
        label = column_picker(tr("Label column"), columns, key=f"{key}_label")
        scores = columns_picker(tr("Score columns"), columns, key=f"{key}_scores")
        labels: Attempt[tuple[str, ...]] = state.setdefault("labels", Attempt())
        labels.update((chosen, sheet, label), lambda: label_choices(tables[0], label))
        classes = () if labels.error else labels.value or ()
        positive = column_picker(tr("Positive class"), classes, key=f"{key}_{label}_positive")

    def evaluate() -> Loaded:
        models = read_predictions(*tables, label=label, scores=scores, positive=positive)
        return Loaded(chosen.names, evaluate_classifiers(models))

    if own.update((chosen, sheet, label, scores, positive), evaluate):
        set_slider("threshold", None)
    if own.error is not None:
        show_error(own.error)


def _back_to_samples() -> None:
    forget_uploads(PAGE)
    set_slider("threshold", None)


@st.cache_resource(show_spinner=False)
def _sample(name: str) -> ClassificationResult:
    folder = files("sample_data") / "classification"
    return evaluate_classifiers(read_predictions(*(str(folder / each) for each in _SAMPLE_FILES[name])))
