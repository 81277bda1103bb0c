"""A slider that the page follows during a drag, and whose value lives in the URL."""

from __future__ import annotations

import math

import streamlit as st

from dashboard.frontend import asset
from dashboard.i18n.language import tr
from dashboard.state import query, url
from dashboard.state.query import score_range as score_range
from dashboard.state.url import is_dragging as is_dragging
from dashboard.widgets.streamlit_adapter import component

_HTML = """<div class="slider"><label id="name" for="range"></label>
<input id="range" type="range"><input type="number" aria-describedby="name"></div>"""
_FINISHED_JS = """export default ({ data }) => {
  window.dispatchEvent(new CustomEvent("boxscore:finished", { detail: data.serials }));
}"""


def live_slider(
    label: str,
    *,
    key: str,
    low: float = 0.0,
    high: float = 1.0,
    step: float = 0.01,
    default: float = 0.5,
    help: str = "",
    disabled: bool = False,
    overruled_by: tuple[str, float] | None = None,
) -> float:
    """Draw the slider and give its value. `key` is its name in the URL.

    `overruled_by` is a parameter and the value that it stands for, until the slider is moved.
    """
    value = query.number(url.parameters(), key, default, low, high)
    if overruled_by and url.read(overruled_by[0]):
        value = overruled_by[1]
    decimals = max(0, -math.floor(math.log10(step)))
    text = f"{value:.{decimals}f}" if round(value, decimals) == value else repr(value)
    serials = st.session_state.setdefault("serials", {})

    def moved() -> None:
        move = st.session_state[f"{key}_slider"]["move"]
        if not move or move["serial"] == serials.get(key):
            return
        serials[key] = move["serial"]
        if overruled_by:
            url.write(overruled_by[0], None)
        within = query.number({key: str(move["value"])}, key, default, low, high)
        (url.write if move["settled"] else url.hold)(key, query.number_text(within))

    shown = {"label": label, "help": help, "exactLabel": tr("Exact value"), "text": text}
    scale = {"low": low, "high": high, "step": step, "decimals": decimals, "disabled": disabled}
    mount = component("live_slider", html=_HTML, css=asset("slider.css"), js=asset("slider.js"))
    data = {"value": value, "serial": serials.get(key, ""), **shown, **scale}
    mount(key=f"{key}_slider", data=data, on_move_change=moved)
    return value


def set_slider(key: str, value: float | None) -> None:
    """Move a slider from a callback. None puts it back to its default."""
    url.write(key, None if value is None else query.number_text(value))


def finish_page() -> None:
    """Tell the sliders that their last values have been drawn, so that they may send the next."""
    st.session_state["runs"] = run = st.session_state.get("runs", 0) + 1
    data = {"serials": list(st.session_state.get("serials", {}).values()), "run": run}
    component("finished", js=_FINISHED_JS)(key="finished", data=data, height=1)
