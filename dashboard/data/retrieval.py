"""The retrieval page's data: the sample, or the visitor's judgements and runs."""

from __future__ import annotations

from dataclasses import dataclass, field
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
from dashboard.output.text import markdown_message
from dashboard.widgets.notices import show_error
from metrics.readers.retrieval.reading import NoRun, open_table, read_collection
from metrics.readers.retrieval.trec import is_trec_table
from metrics.readers.tables.score_tables import named_inputs
from metrics.readers.tables.table import Table
from metrics.retrieval.data import Qrels, Run
from metrics.retrieval.evaluation import RetrievalResult, evaluate_runs

PAGE = "retrieval"


@dataclass(frozen=True, eq=False)
class Collection:
    source: str | None
    """None for the sample."""
    qrels: Qrels
    runs: list[Run]
    _results: dict[float, RetrievalResult] = field(default_factory=dict)

    def result(self, level: float) -> RetrievalResult:
        if level not in self._results:
            self._results[level] = evaluate_runs(self.qrels, self.runs, relevance_level=level)
        return self._results[level]


def load_collection() -> Collection:
    """Draw the controls, and give what the page should show."""
    own: Attempt[Collection] = page_state(PAGE).setdefault("own", Attempt())
    left, right = st.columns(2, gap="medium")
    with left:
        hint = tr("TREC qrels, or one table of query, document, score and relevance that holds the run too.")
        qrels = kept_files(tr("Relevance judgements"), page=PAGE, key="qrels", help=hint, paste=True)
    with right:
        hint = tr("TREC runs, or tables of query, document and score. Each file is a run.")
        runs = kept_files(tr("Runs"), page=PAGE, key="runs", help=hint, adds=True)
    if qrels.uploads:
        _read(qrels, runs, own)
    elif runs.uploads:
        st.info(tr("Add the relevance judgements too."))
    if own.value is None:
        return _sample()
    st.button(tr("Back to the sample"), on_click=forget_uploads, args=(PAGE,))
    return own.value


def _read(qrels: Files, runs: Files, own: Attempt[Collection]) -> None:
    state = page_state(PAGE)
    opened: Attempt[tuple[list[Table], list[Table]]] = state.setdefault("opened", Attempt())
    sheets = (
        sheet_picker(tr("Sheet of the judgements"), qrels, page=PAGE, key="qrels_sheet"),
        sheet_picker(tr("Sheet of the run"), runs, page=PAGE, key="run_sheet"),
    )
    opened.update(
        (qrels, runs, sheets), lambda: (_tables(qrels, sheets[0], is_qrels=True), _tables(runs, sheets[1]))
    )
    if opened.error is not None:
        show_error(opened.error)
        return
    judged, ranked = opened.value or ([], [])
    headed = (table for table in judged + ranked if not is_trec_table(table))
    columns = list(dict.fromkeys(column for table in headed for column in table.columns))
    query = document = relevance = None
    scores: tuple[str, ...] = ()
    if columns:
        key = f"{PAGE}_{state['round']}_{qrels.serial}"
        with st.container(horizontal=True):
            query = column_picker(tr("Query column"), columns, key=f"{key}_query")
            document = column_picker(tr("Document column"), columns, key=f"{key}_document")
            relevance = column_picker(tr("Relevance column"), columns, key=f"{key}_relevance")
            scores = columns_picker(tr("Score columns"), columns, key=f"{key}_scores")

    def evaluate() -> Collection:
        read = read_collection(
            judged, ranked, query=query, document=document, relevance=relevance, scores=scores
        )
        collection = Collection(qrels.names, *read)
        # Runs that do not fit the judgements are refused here, before they replace what is shown.
        collection.result(collection.qrels.levels[0])
        return collection

    own.update((qrels, runs, sheets, query, document, relevance, scores), evaluate)
    if isinstance(own.error, NoRun):
        st.info(markdown_message(own.error), icon=":material/arrow_upward:")
    elif own.error is not None:
        show_error(own.error)


def _tables(chosen: Files, sheet: str | None, *, is_qrels: bool = False) -> list[Table]:
    return [
        open_table(file, sheet, is_qrels=is_qrels) for file in named_inputs(chosen.uploads, "run").values()
    ]


@st.cache_resource(show_spinner=False)
def _sample() -> Collection:
    qrels, *runs = (
        str(files("sample_data") / "retrieval" / f"{name}.txt")
        for name in ("qrels", "hybrid", "keyword", "semantic")
    )
    return Collection(None, *read_collection(qrels, runs))
