"""Choose a goal, and see the threshold that meets it."""

from __future__ import annotations

from collections.abc import Sequence

import streamlit as st

from dashboard.i18n.language import tr
from dashboard.output.text import number
from dashboard.widgets.headline import Tile, show_headline
from dashboard.widgets.slider import set_slider
from metrics.core.curves import Sweep
from metrics.core.thresholds import Advice, Goal, GoalKind


def choose_goal(kinds: Sequence[GoalKind], *, key: str) -> Goal:
    names: dict[GoalKind, str] = {
        "f_beta": tr("Best F1 or F-beta"),
        "precision": tr("Best recall at a target precision"),
        "recall": tr("Best precision at a target recall"),
        "false_positives": tr("A cap on false positives per image"),
        "cost": tr("Lowest cost"),
        "youden": tr("Best Youden's J"),
    }

    def amount(
        label: str, name: str, default: float, step: float, most: float = 1e9, help: str = ""
    ) -> float:
        return st.number_input(
            label,
            0.0,
            most,
            default,
            step,
            key=f"{key}_{name}",
            help=help,
            width=190,
            persist_state="session",
        )

    with st.container(horizontal=True):
        kind = st.selectbox(
            tr("Goal"), kinds, format_func=names.__getitem__, key=key, width=290, persist_state="session"
        )
        if kind == "f_beta":
            hint = tr("1 gives F1. Above 1 favours recall, and below 1 precision.")
            return Goal(kind, amount(tr("Beta"), kind, 1.0, 0.25, help=hint))
        if kind == "precision":
            return Goal(kind, amount(tr("Precision at least"), kind, 0.9, 0.01, 1.0))
        if kind == "recall":
            return Goal(kind, amount(tr("Recall at least"), kind, 0.8, 0.01, 1.0))
        if kind == "false_positives":
            return Goal(kind, amount(tr("False positives per image"), kind, 0.5, 0.1))
        if kind == "cost":
            fp_cost = amount(tr("Cost of a false positive"), "fp", 1.0, 1.0)
            return Goal(kind, fp_cost=fp_cost, fn_cost=amount(tr("Cost of a miss"), "fn", 5.0, 1.0))
    return Goal(kind)


def show_advice(advice: Advice, sweep: Sweep, *, slider: str) -> None:
    """The threshold with its results, and a button that moves the slider named `slider` to it."""
    counts = advice.counts
    if counts is None:
        unmet, nothing = (
            tr("No threshold meets this goal. Try a lower target."),
            tr("There is nothing to find, or nothing was scored, so no threshold is best."),
        )
        st.warning(unmet if sweep.positives and len(sweep.thresholds) else nothing, icon=":material/warning:")
        return
    threshold = sweep.shortest_threshold(advice.threshold)
    with st.container(horizontal=True, vertical_alignment="center"):
        show_headline(
            [
                Tile("threshold", f"{threshold:.6g}", label=tr("Threshold")),
                *(Tile(term, number(getattr(counts, term))) for term in ("precision", "recall", "f1")),
                *(Tile(term, f"{getattr(counts, term):,}") for term in ("tp", "fp", "fn")),
            ]
        )
        st.button(
            tr("Apply to the slider"),
            key=f"apply_{slider}",
            type="primary",
            on_click=set_slider,
            args=(slider, threshold),
        )
    if advice.rests_on_few:
        st.caption(
            tr(
                "This rests on only {count} true positives, so other data may give another threshold.",
                count=counts.tp,
            )
        )


def own_best_toggle() -> bool:
    return st.toggle(
        tr("Each at its own best F1"),
        key="own_best",
        help=tr("Scores do not compare between models, so one confidence can favour one of them."),
        bind="query-params",
        persist_state="session",
    )
