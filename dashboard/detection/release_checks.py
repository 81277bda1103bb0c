"""The checks of `boxscore gate`, on Compare."""

from __future__ import annotations

import streamlit as st

from dashboard.detection.background import resampled
from dashboard.detection.compared_models import ComparedModels
from dashboard.detection.links import open_side
from dashboard.detection.slices import show_weak_spots
from dashboard.i18n.language import tr
from dashboard.output.gate_summary import (
    GateSubject,
    check_headings,
    checks_table,
    gate_markdown,
    gate_verdict,
    in_order,
)
from dashboard.output.text import for_markdown, markdown_message, plain_message
from dashboard.state import query, url
from dashboard.state.view import View
from dashboard.widgets.choices import url_multiselect, url_number, url_toggle
from dashboard.widgets.tables import download, show_table
from metrics.core.fields import scope_of
from metrics.core.gate import Check
from metrics.core.slice_words import field_words
from metrics.detection.comparison.changes import Changes
from metrics.detection.comparison.gate import gate
from metrics.detection.subsets.scorers import RANKED_METRICS
from metrics.detection.subsets.weak_spots import weak_spots

LARGEST_TOLERANCE = 0.999


def show_gate(compared: ComparedModels) -> None:
    old, new = compared.baseline, compared.challenger
    tolerance = query.number(url.parameters(), "tolerance", 0, 0, LARGEST_TOLERANCE)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        st.markdown(
            tr(
                "Candidate **{new}** against baseline **{old}**",
                new=for_markdown(new.model),
                old=for_markdown(old.model),
            ),
            width="content",
        )
        url_number(
            tr("Tolerance"),
            tolerance,
            key="tolerance",
            min_value=0.0,
            max_value=LARGEST_TOLERANCE,
            step=0.005,
            format="%.3f",
            help=tr("A loss of this much is accepted."),
            width=150,
        )
        fields = {name: plain_message(field_words(name)) for name in old.evaluation.fields}
        slice_by = url_multiselect(
            tr("Check each value of"), fields, key="slice_by", placeholder=tr("No field"), width=320
        )
        by_class = len(old.evaluation.classes) > 1 and url_toggle(tr("Check each class"), key="by_class")
        strict = url_toggle(tr("Strict"), key="strict", help=tr("Also fail on a loss that may be chance."))
    outcome = resampled(
        [old, new],
        ("gate", tolerance, by_class, strict, *slice_by),
        lambda report: (
            gate(
                old.point,
                new.point,
                metric=old.metric,
                tolerance=tolerance,
                by_class=by_class,
                slice_by=slice_by,
                strict=strict,
                progress=report,
            ),
            weak_spots(new.point, old.metric, baseline=old.point),
        ),
    )
    if outcome is None:
        return
    (result, spots), subject = outcome, GateSubject.of(old, new)
    with st.container(key="gate"):
        show, icon = (
            (st.success, ":material/check_circle:") if result.passed else (st.error, ":material/block:")
        )
        show(markdown_message(gate_verdict(result, subject)), icon=icon)
    show_weak_spots(new, spots)
    table, headings = checks_table(result, subject), check_headings(result)
    row = show_table(table, key="checks", headings=headings, signed=["difference"], opens=True)
    if row is not None:
        _open_cases(in_order(result)[row], old, new)
    if result.groups.message:
        st.caption(markdown_message(result.groups.message))
    download(tr("Summary for a pull request"), lambda: gate_markdown(result, subject), "gate.md")


def _open_cases(check: Check, old: View, new: View) -> None:
    field, _, value = check.scope.partition("=")
    views, query = [old, new], {}
    if field == "class":
        views, query = [each.only(value) for each in views], {"of": value}
    elif field != "all":
        views = [each.narrowed(((field, value),)) for each in views]
    if new.metric in RANKED_METRICS:
        # AP takes every detection, so its cases are those at no confidence threshold.
        views, query = [each.at_any_score() for each in views], query | {"any_score": "true"}
    side = Changes(views[0].point, views[1].point).side_behind(new.metric, is_gain=check.difference > 0)
    open_side(side, new, old, where=list(map(scope_of, views[1].where)), **query)
