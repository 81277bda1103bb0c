"""The upload flow of the classification and retrieval pages."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, Generic, TypeVar

import streamlit as st

from dashboard.data.controls import show_control
from dashboard.data.editor import Editor, open_editor
from dashboard.data.problems import show_problems
from dashboard.data.project_bar import show_project_actions
from dashboard.data.rows import show_name, show_row_actions, shown_models
from dashboard.data.score_question import ask_about_scores, unsure_entries
from dashboard.data.uploaders import Place, show_uploaders
from dashboard.i18n.language import tr
from dashboard.output.text import for_markdown
from dashboard.state.session import NothingToScore, current_work
from dashboard.widgets.choices import bound_to_url
from metrics.classification.evaluation import ClassificationResult, evaluate_classifiers
from metrics.messages import examples
from metrics.project.drafts.draft import Entry
from metrics.project.drafts.tables import Collection
from metrics.project.tables import read_collection, read_predictions

Result = TypeVar("Result")
_CLASSIFIER_FILES = {"screening": ["screening.csv"], "animals": ["animals-large.csv", "animals-small.csv"]}
_PICKERS = {
    ("classification", "model"): ("label", "score", "positive"),
    ("retrieval", "truth"): ("query", "document", "relevance"),
    ("retrieval", "model"): ("query", "document", "score"),
}


@dataclass(frozen=True)
class Loaded(Generic[Result]):
    source: str
    result: Result


def load_classifiers() -> Loaded[ClassificationResult]:
    """Draw the controls, and give what the page should show."""
    hint = tr(
        "A label column, and a score column for each model, a score column for each class, or predicted "
        "labels. Several files compare as several models."
    )
    place = Place("tables", "model", tr("Tables of labels and scores"), hint, "label,score\n1,0.93\n0,0.12")
    samples = {"screening": tr("Synthetic screening"), "animals": tr("Synthetic animal photos")}
    editor, box = _show_inputs("classification", tr("Load your own data, or choose a sample"), [place])
    if unsure_entries(editor):
        raise NothingToScore
    if editor.draft.entries:
        return _own(editor)
    name = box.radio(tr("Sample"), horizontal=True, **bound_to_url(samples, "sample", None))
    return Loaded(samples[name], _sample_classifiers(name))


def load_collection() -> Loaded[Collection]:
    judged = tr("TREC qrels, or one table of query, document, score and relevance that holds the run too.")
    ranked = tr("TREC runs, or tables of query, document and score. Each file is a run.")
    places = [
        Place("qrels", "truth", tr("Relevance judgements"), judged, "q1 0 d7 1"),
        Place("runs", "model", tr("Runs"), ranked, "q1 Q0 d7 1 12.5 mine"),
    ]
    editor, _ = _show_inputs("retrieval", tr("Load your own data"), places)
    draft = editor.draft
    if not draft.entries:
        return Loaded(tr("Synthetic collection"), _sample_collection())
    if not (draft.scored.result or draft.scored.waiting):
        wanted = tr("Now add a run.") if draft.truth else tr("Add the relevance judgements too.")
        st.info(wanted, icon=":material/arrow_upward:")
    return _own(editor)


def _own(editor: Editor) -> Loaded[Any]:
    draft = editor.draft
    if draft.scored.result is None:
        raise NothingToScore
    used = (
        [draft.truth] if draft.truth else [each for each in draft.in_use if each not in draft.scored.waiting]
    )
    return Loaded(examples((each.name for each in used), 3), draft.scored.result)


def _show_inputs(task: str, title: str, places: Sequence[Place]) -> tuple[Editor, Any]:
    state, own = st.session_state, current_work().drafts.get(task)
    # A link to files that wait opens at their controls. Only a new key folds an expander again.
    folds = state.get(f"folds_{task}", 0)
    is_open = state.setdefault(f"is_open_{task}", bool(own and own.scored.waiting)) and not folds
    questions = st.container()
    box = st.expander(title, is_open, icon=":material/upload:", key=f"inputs_{task}_{folds}")
    editor = open_editor(task)
    with box:
        show_uploaders(editor, places)
        for number, entry in enumerate(editor.draft.entries):
            with st.container(border=True, gap="xsmall", key=f"input_{number}"):
                _show_entry(editor, entry, f"row{number}")
        with st.container(horizontal=True, horizontal_alignment="right", gap="small"):
            show_project_actions(editor)
            if editor.draft.scored.result and not unsure_entries(editor):
                st.button(
                    tr("See the results"),
                    type="primary",
                    icon=":material/arrow_downward:",
                    on_click=state.update,
                    args=({f"folds_{task}": folds + 1},),
                )
    # Above the files, whose list would push them off the screen.
    with questions:
        show_problems(editor)
        ask_about_scores(editor)
    return editor, box


def _show_entry(editor: Editor, entry: Entry, place: str) -> None:
    for position, inner in enumerate(shown_models(entry)):
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            show_name(editor, entry, inner, f"{place}_{position}")
            if inner is not None:
                st.caption(for_markdown(entry.name))
            show_row_actions(editor, entry, inner, f"{place}_{position}")
    if entry.uploads and entry.columns and (entry.error or entry in editor.draft.in_use):
        with st.container(horizontal=True):
            for option in _PICKERS[editor.task, entry.role]:
                show_control(editor, [entry], option, place)


@cache
def _sample_classifiers(name: str) -> ClassificationResult:
    folder = files("sample_data") / "classification"
    return evaluate_classifiers(read_predictions(*(str(folder / each) for each in _CLASSIFIER_FILES[name])))


@cache
def _sample_collection() -> Collection:
    folder = files("sample_data") / "retrieval"
    qrels, *runs = (str(folder / f"{name}.txt") for name in ("qrels", "hybrid", "keyword", "semantic"))
    return Collection(*read_collection(qrels, runs))
