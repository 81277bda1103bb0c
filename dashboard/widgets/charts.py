"""Plotly figures on a page."""

from __future__ import annotations

import html
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import plotly
import streamlit as st

from dashboard.output.figures.encoding import figure_pieces
from dashboard.output.figures.style import Figure
from dashboard.widgets.live import live_component, live_part
from dashboard.widgets.streamlit_adapter import ignore, serve_folder

_HTML = '<div class="chart-scroller"><div class="boxscore-chart" role="figure"></div></div>\n'
_SCRIPTS = ("load_plotly.js", "files.js", "chart_svg.js", "theme.js", "sketch.js", "cursor.js", "chart.js")


@dataclass(frozen=True)
class Click:
    trace: int
    index: tuple[int, ...]
    """The point's position in its trace; row and column in a heatmap."""


def show_chart(
    figure: Figure | Callable[[Any], Figure],
    *,
    key: str,
    clickable: bool = False,
    height: str | None = None,
    least_width: int = 0,
) -> Click | None:
    """Draw a figure, and give the click that caused this run, if any. `height` is a CSS length.

    A `clickable` matrix or chart of level bars also takes the arrow keys and Enter.
    Given a function of the view, the chart follows a drag frame by frame.
    """
    if callable(figure):
        pieces = live_part(key, lambda view: figure_pieces(figure(view)))
    else:
        pieces = figure_pieces(figure)
    layout = msgspec.json.decode(pieces["layout"])
    traces = b",".join(piece for name, piece in pieces.items() if name != "layout")
    data = {
        "key": key,
        "figure": (b'{"data":[%b],"layout":%b}' % (traces, pieces["layout"])).decode(),
        "library": library_url(),
        "height": height or f"{layout.get('height', 360)}px",
        "leastWidth": least_width,
        "label": html.unescape(re.sub("<[^>]*>", " ", layout.get("title", {}).get("text", ""))).strip(),
        "clickable": clickable,
    }
    mount = live_component("chart", *_SCRIPTS, html=_HTML, isolate_styles=False)
    click = mount(key=key, data=data, on_click_change=ignore).click
    if not click:
        return None
    index = click["index"]
    return Click(click["trace"], tuple(index) if isinstance(index, list) else (index,))


@st.cache_resource(show_spinner=False)
def library_url() -> str:
    """Have Streamlit serve the plotly.js of the installed Plotly, so that nothing is fetched from outside."""
    served = serve_folder("plotly", Path(plotly.__file__).parent / "package_data")
    return f"{served}/plotly.min.js?v={plotly.__version__}"
