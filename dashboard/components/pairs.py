"""Paired tests between classifiers or runs on a page."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import streamlit as st

from dashboard.components.tables import show_table
from dashboard.language import tr
from dashboard.paired_tests import pairs_table
from dashboard.text import markdown_message
from dashboard.verdicts import difference_verdict
from metrics.paired import PairedTest


def choose_pair(pairs: Sequence[PairedTest], measure: str, headings: Mapping[str, str]) -> PairedTest:
    """List the tests, and give the verdict on the one that is clicked, or else on the first."""
    clicked = show_table(
        pairs_table(pairs),
        key="pairs",
        headings=headings,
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
