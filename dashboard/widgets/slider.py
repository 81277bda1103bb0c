"""A slider that the page follows during a drag, and whose value lives in the URL."""

from __future__ import annotations

import math

from dashboard.frontend import asset
from dashboard.i18n.language import tr
from dashboard.state import query, url
from dashboard.widgets.live import keep_move, live_component, rerun_after_drag

_HTML = """<div class="slider"><label id="name" for="range"></label>
<input id="range" type="range"><input type="number" aria-describedby="name"></div>"""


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
    is_whole: bool = False,
    most_typed: float = -math.inf,
) -> float:
    """Draw the slider and give its value. `key` is its name in the URL.

    A typed value may go beyond the slider's end, up to `most_typed`.
    """

    def allowed(given: query.Query) -> float:
        number = query.number(given, key, default, low, max(high, most_typed))
        return round(number) if is_whole else number

    value = allowed(url.parameters())
    decimals = max(0, -math.floor(math.log10(step)))
    text = f"{value:.{decimals}f}" if round(value, decimals) == value else repr(value)

    def moved() -> None:
        def on_scale(text: str) -> str:
            return query.number_text(allowed({key: text}))

        if keep_move(f"{key}_slider", {key: on_scale}):
            rerun_after_drag()

    shown = {"label": label, "help": help, "exactLabel": tr("Exact value"), "text": text}
    scale = {"low": low, "high": max(high, value), "step": step, "decimals": decimals, "disabled": disabled}
    mount = live_component("live_slider", "slider.js", html=_HTML, css=asset("slider.css"))
    data = {"key": key, "value": value, **shown, **scale}
    mount(key=f"{key}_slider", data=data, on_move_change=moved)
    return value


def set_slider(key: str, value: float | None) -> None:
    """Move a slider from a callback. None puts it back to its default."""
    url.write(key, None if value is None else query.number_text(value))
