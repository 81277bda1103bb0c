"""One line under the headline: the numbers that the protocol's tool prints, or an offer of that protocol."""

from __future__ import annotations

import streamlit as st

from dashboard.i18n.language import tr
from dashboard.output.tables.shapes import summary_note
from dashboard.output.text import for_markdown, number
from dashboard.state import url
from dashboard.state.view import View
from metrics.detection.protocols import PROTOCOLS
from metrics.detection.rule_notices import tool_protocol


def show_own_summary(view: View) -> None:
    protocol = view.protocol
    if not protocol.has_coco_summary and len(protocol.summary) > 1:
        numbers = (
            f"{for_markdown(name)} **{number(value)}**"
            for name, value in view.evaluation.protocol_summary.items()
        )
        line = tr("As {protocol} prints it: {numbers}.", protocol=protocol.name, numbers=" · ".join(numbers))
        st.markdown(f"{line} :gray[{summary_note(view)}]" if summary_note(view) else line)
    elif protocol.has_coco_summary and (tool := tool_protocol(view.evaluation.dataset)):
        label = tr(
            "These files look like those of {tool}. Score them by its rules", tool=PROTOCOLS[tool].tool
        )
        icon = ":material/swap_horiz:"
        st.button(
            label,
            key="tool_protocol",
            type="tertiary",
            icon=icon,
            on_click=url.write,
            args=("protocol", tool),
        )
