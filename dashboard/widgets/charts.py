"""Plotly figures on a page."""

from __future__ import annotations

import html
import re
from dataclasses import dataclass
from pathlib import Path

import plotly
import streamlit as st

from dashboard.frontend import asset
from dashboard.output.figures.encoding import figure_json
from dashboard.output.figures.style import Figure
from dashboard.widgets.streamlit_adapter import component, ignore, serve_folder

_HTML = '<div class="boxscore-chart" role="figure"></div>\n'


@dataclass(frozen=True)
class Click:
    trace: int
    index: tuple[int, ...]
    """The point's position in its trace; row and column in a heatmap."""


def show_chart(
    figure: Figure, *, key: str, clickable: bool = False, height: str | None = None
) -> Click | None:
    """Draw a figure, and give the click that caused this run, if any. `height` is a CSS length."""
    layout = figure["layout"]
    data = {
        "figure": figure_json(figure),
        "library": _library_url(),
        "height": height or f"{layout.get('height', 360)}px",
        "label": html.unescape(re.sub("<[^>]*>", " ", layout.get("title", {}).get("text", ""))).strip(),
        "clickable": clickable,
    }
    mount = component("chart", html=_HTML, js=asset("theme.js") + asset("chart.js"), isolate_styles=False)
    click = mount(key=key, data=data, on_click_change=ignore).click
    if not click:
        return None
    index = click["index"]
    return Click(click["trace"], tuple(index) if isinstance(index, list) else (index,))


@st.cache_resource(show_spinner=False)
def _library_url() -> str:
    """Have Streamlit serve the plotly.js of the installed Plotly, so that nothing is fetched from outside."""
    served = serve_folder("plotly", Path(plotly.__file__).parent / "package_data")
    return f"{served}/plotly.min.js?v={plotly.__version__}"
