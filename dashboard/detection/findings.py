"""The Overview's findings, beside the worst mistakes as pictures."""

from __future__ import annotations

import streamlit as st

from dashboard.detection.links import evidence_for, open_gallery
from dashboard.i18n.language import tr
from dashboard.output.pictures.outcomes import worst_cards
from dashboard.output.text import markdown_message
from dashboard.state import url
from dashboard.state.view import View
from dashboard.widgets.viewer import show_cards
from metrics.detection.analysis.findings import findings
from metrics.detection.subsets.scorers import default_metric

PICTURES = 4


def show_findings(view: View) -> None:
    with st.container(horizontal=True, key="findings_row"):
        with st.container(gap=None, key="findings"):
            # The answer above has the counts.
            for finding in (each for each in findings(view.point, view.goal) if each.kind != "counts"):
                page, query = evidence_for(finding, default_metric(view.point))
                label, whole = markdown_message(finding.message), url.lasting_query() | query
                st.page_link(page, label=label, query_params=whole, icon=":material/arrow_forward:")
        if cards := worst_cards(view, PICTURES):
            with st.container(key="worst", gap="xxsmall"):
                if card := show_cards(cards, lambda card: None, is_strip=True):
                    open_gallery(show="mistakes", image=card["image"], case=card["id"])
                if not any(card["photo"] for card in cards):
                    st.caption(tr("Dotted is the truth, solid a detection. Add photos under My data."))
