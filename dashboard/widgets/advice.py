"""Choose a goal, and see the threshold that meets it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import streamlit as st

from dashboard.i18n.language import tr
from dashboard.output.text import number
from dashboard.state import query, url
from dashboard.widgets.choices import url_number, url_select, url_toggle
from dashboard.widgets.headline import Tile, show_headline
from dashboard.widgets.slider import set_slider
from metrics.core.curves import Sweep
from metrics.core.thresholds import PROMISES, Advice, Goal, GoalKind


def choose_goal(kinds: Sequence[GoalKind]) -> Goal:
    names: dict[GoalKind, str] = {
        "f_beta": tr("Best F1 or F-beta"),
        "precision": tr("Best recall at a target precision"),
        "recall": tr("Best precision at a target recall"),
        "false_positives": tr("A limit on false positives per image"),
        "cost": tr("Lowest cost"),
        "count": tr("Most accurate object counts"),
        "youden": tr("Best recall + specificity (Youden's J)"),
    }

    goal = query.goal_from_query(url.parameters(), kinds)
    labels = {
        "f_beta": tr("Beta (weight of recall)"),
        "precision": tr("Precision at least"),
        "recall": tr("Recall at least"),
        "false_positives": tr("False positives per image"),
    }
    # As wide as its content, so that a narrow window gives it a line of its own.
    with st.container(horizontal=True, vertical_alignment="bottom", width="content"):
        options: dict[str, str] = {kind: names[kind] for kind in kinds}
        url_select(tr("Goal"), options, key="goal", width=290, resets=["target"])
        if goal.kind == "cost":
            _amount(tr("Cost of a false positive"), goal.fp_cost, "fp_cost", step=1.0)
            _amount(tr("Cost of a miss"), goal.fn_cost, "fn_cost", step=1.0)
        elif goal.kind in labels:
            hint = tr("1 gives F1. Above 1 favours recall, and below 1 precision.")
            _amount(
                labels[goal.kind],
                goal.target,
                "target",
                step={"f_beta": 0.25, "false_positives": 0.1}.get(goal.kind, 0.01),
                max_value=query.GOAL_TARGETS[goal.kind][1],
                help=hint if goal.kind == "f_beta" else None,
            )
        if goal.kind in PROMISES:
            hint = tr("With no margin, the goal is met here, and missed on new data about half the time.")
            url_toggle(tr("For these data alone"), key="no_margin", help=hint)
    return goal


def _amount(label: str, value: float, key: str, **looks: Any) -> None:
    url_number(label, float(value), key=key, min_value=0.0, format="%g", width=190, **looks)


def show_advice(advice: Advice, goal: Goal, sweep: Sweep, *, slider: str) -> None:
    """The threshold with its results, and a button that moves the slider named `slider` to it."""
    counts = advice.counts
    if counts is None and not math.isnan(advice.threshold_on_these):
        here = query.number_text(sweep.shortest_threshold(advice.threshold_on_these))
        best = tr("The best that can be promised is {bound}.", bound=number(advice.bound))
        text = tr(
            "No threshold can promise this on new data. {best} On these data alone, {threshold} meets it.",
            best=tr("There are too few independent groups, such as videos.")
            if math.isnan(advice.bound)
            else best,
            threshold=here,
        )
        st.warning(text, icon=":material/warning:")
        return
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
                Tile("threshold", query.number_text(threshold), label=tr("Threshold")),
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
    if goal.is_promise:
        text = tr("With 95% confidence, new data will do no worse than {bound}.", bound=number(advice.bound))
        st.caption(text)
    elif goal.kind == "count":
        st.caption(
            tr("An image's count is then off by {error} on average.", error=number(advice.count_error))
        )
    if advice.rests_on_few and not goal.is_promise:
        st.caption(
            tr(
                "This rests on only {count} true positive, so other data may give another threshold.",
                "This rests on only {count} true positives, so other data may give another threshold.",
                count=counts.tp,
            )
        )


def own_best_toggle() -> bool:
    return url_toggle(
        tr("Each at its own best F1"),
        key="own_best",
        help=tr("Scores do not compare between models, so one confidence can favour one of them."),
    )
