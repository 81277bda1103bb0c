"""The ways from a number to the gallery of its cases."""

from __future__ import annotations

from collections.abc import Sequence

import streamlit as st

from dashboard.detection.selection import cell_query
from dashboard.state.query import number_text
from dashboard.state.view import View
from metrics.detection.analysis.findings import Finding

GALLERY = "app_pages/images.py"


def open_gallery(**query: str | list[str]) -> None:
    st.switch_page(GALLERY, query_params=query)


def open_changes(show: str, view: View, baseline: str, **query: str | list[str]) -> None:
    """The objects that a model fixes or breaks, at the confidence at which it was compared."""
    open_gallery(
        show=show, model=view.model, against=baseline, confidence=number_text(view.confidence), **query
    )


def open_side(side: str, view: View, baseline: View, **query: str | list[str]) -> None:
    """The objects that are `fixed` or `broken`, or the false alarms that are `cured` or `new`."""
    # A cured alarm is a box of the baseline's.
    model, against = (baseline, view) if side == "cured" else (view, baseline)
    open_changes(side if side in ("fixed", "broken") else "new_alarms", model, against.model, **query)


def open_cell(view: View, rows: Sequence[int], columns: Sequence[int]) -> None:
    open_gallery(show="cell", **cell_query(view.evaluation.dataset.classes, rows, columns))


def evidence_for(finding: Finding, metric: str) -> tuple[str, dict[str, str]]:
    """The page that shows it, and that page's query. `metric` is the one of the weak spots."""
    about = finding.about
    if finding.kind == "error":
        return GALLERY, {"show": about[0]}
    if finding.kind == "class":
        return GALLERY, {"show": "mistakes", "of": about[0]}
    if finding.kind == "confusion":
        return GALLERY, {"show": "cell", "truth": about[0], "predicted": about[1]}
    if finding.kind == "slice":
        return "app_pages/slices.py", {"by": about[0], "metric": metric}
    if finding.kind == "tracks":
        return "app_pages/video.py", {"tab": about[0]}
    if finding.kind == "size":
        return "app_pages/errors.py", {"tab": "recall"}
    return ("app_pages/threshold.py", {}) if finding.kind == "threshold" else (GALLERY, {})
