"""A slider that the page follows during a drag, and whose value lives in the URL."""

from __future__ import annotations

import math
from dataclasses import dataclass

import streamlit as st

from dashboard.frontend import asset
from dashboard.i18n.language import tr
from dashboard.widgets.streamlit_adapter import component, ignore

_HTML = """<div class="slider"><label id="name" for="range"></label>
<input id="range" type="range"><input type="number" aria-describedby="name"></div>"""
_FINISHED_JS = """export default ({ data }) => {
  window.dispatchEvent(new CustomEvent("boxscore:finished", { detail: data.serials }));
}"""


@dataclass
class _Handle:
    value: float | None = None
    """None until someone moves it, so that it follows the default."""
    serial: str = ""
    """Names the browser's last move."""
    settled: bool = True
    in_url: str | None = None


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
) -> float:
    """Draw the slider and give its value. `key` is its name in the URL, and it outlasts page changes."""
    handle = _handle(key)
    move = (st.session_state.get(f"{key}_slider") or {}).get("move")
    in_url = st.query_params.get(key)
    if move and move["serial"] != handle.serial:
        handle.value, handle.serial, handle.settled = _finite(move["value"]), move["serial"], move["settled"]
    elif in_url is not None and in_url != handle.in_url:
        handle.value, handle.settled = _finite(in_url), True
    # A threshold that keeps nothing lies just above the highest score.
    value = min(max(default if handle.value is None else handle.value, low), high + math.ulp(high))
    value = high if value > high and value != handle.value else value
    decimals = max(0, -math.floor(math.log10(step)))
    text = f"{value:.{decimals}f}" if round(value, decimals) == value else repr(value)

    # Each change of the URL is an entry in the browser's history, so a drag makes one, at its end.
    if handle.settled and (value != default or in_url is not None):
        in_url = f"{value:g}" if float(f"{value:g}") == value else repr(value)
        if st.query_params.get(key) != in_url:
            st.query_params[key] = in_url
    handle.in_url = in_url

    shown = {"label": label, "help": help, "exactLabel": tr("Exact value"), "text": text}
    scale = {"low": low, "high": high, "step": step, "decimals": decimals, "disabled": disabled}
    mount = component("live_slider", html=_HTML, css=asset("slider.css"), js=asset("slider.js"))
    mount(
        key=f"{key}_slider",
        data={"value": value, "serial": handle.serial, **shown, **scale},
        on_move_change=ignore,
    )
    return value


def set_slider(key: str, value: float | None) -> None:
    """Move a slider from a callback. None puts it back to its default."""
    handle = _handle(key)
    handle.value, handle.settled = value, True


def is_dragging() -> bool:
    """Whether this run is one step of a drag, so that slow extras can wait for its end."""
    return not all(handle.settled for handle in st.session_state.get("slider_handles", {}).values())


def score_range(lowest: float, highest: float) -> tuple[float, float, float]:
    """The low end, high end and step of a slider that covers these scores."""
    if not (lowest < 0 or highest > 1):
        return 0.0, 1.0, 0.01
    exponent = math.floor(math.log10(highest / 2 - lowest / 2 or abs(highest)) + math.log10(2 / 50))
    step = 10.0**exponent
    low, high = math.floor(lowest / step), math.ceil(highest / step)
    return round(low * step, -exponent), round(max(high, low + 1) * step, -exponent), step


def finish_page() -> None:
    """Tell the sliders that their last values have been drawn, so that they may send the next."""
    serials = [handle.serial for handle in st.session_state.get("slider_handles", {}).values()]
    component("finished", js=_FINISHED_JS)(key="finished", data={"serials": serials}, height=1)


def _handle(key: str) -> _Handle:
    handle: _Handle = st.session_state.setdefault("slider_handles", {}).setdefault(key, _Handle())
    return handle


def _finite(value: str | float) -> float | None:
    try:
        parsed = float(value)
    except (TypeError, ValueError):
        return None
    return parsed if math.isfinite(parsed) else None
