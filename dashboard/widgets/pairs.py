"""Paired tests between classifiers or runs on a page."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import streamlit as st

from dashboard.i18n.language import tr
from dashboard.output.paired_tests import pair_headings, pairs_table
from dashboard.output.text import markdown_message
from dashboard.output.verdicts import difference_verdict
from dashboard.widgets.tables import show_table
from metrics.core.uncertainty import Difference


def choose_pair(pairs: Sequence[Difference], measure: str, headings: Mapping[str, str]) -> Difference:
    """List the tests, and give the verdict on the one that is clicked, or else on the first."""
    clicked = show_table(
        pairs_table(pairs),
        key="pairs",
        headings={**headings, **pair_headings(pairs)},
        signed=["difference"],
        selectable=True,
        most_rows=6,
    )
    if len(pairs) > 1:
        st.caption(tr("Click a line to compare those two."))
    pair = pairs[clicked or 0]
    if math.isnan(pair.p_value):
        st.markdown(tr("There are too few shared rows or queries to test these two."))
    else:
        st.markdown(f"**{markdown_message(difference_verdict(pair, measure))}**")
    return pair
