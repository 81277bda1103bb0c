"""An example on the page: its controls, whose values live in the URL, above its picture."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import streamlit as st

from dashboard.frontend import asset
from dashboard.i18n.language import current_language, translate
from dashboard.lessons.controls import Box, Choice, Control, Example, Slider
from dashboard.lessons.drawing.nodes import Node
from dashboard.lessons.drawing.palette import stage_css
from dashboard.state import url
from dashboard.widgets.choices import bound_to_url
from dashboard.widgets.slider import live_slider
from dashboard.widgets.streamlit_adapter import component, ignore


def show_example(example: Example, *, key: str, presented: bool) -> None:
    boxes = [control for control in example.controls if isinstance(control, Box)]
    values: dict[str, object] = {box.key: box.parse(url.read(box.key)) for box in boxes}
    with st.container(horizontal=True, key="lesson_controls"):
        for control in example.controls:
            if isinstance(control, Slider):
                values[control.key] = _slider(control)
            elif isinstance(control, Choice):
                values[control.key] = _choice(control)

    def keep_move() -> None:
        move = st.session_state[key]["move"]
        moved = {b.key: "_".join(map(str, move["boxes"][b.key])) for b in boxes if b.key in move["boxes"]}
        for name, corners in moved.items():
            (url.write if move["settled"] else url.hold)(name, corners)

    show_picture(example.draw(**values), key=key, presented=presented, on_move=keep_move)


def show_picture(picture: Node, *, key: str, presented: bool, on_move: Callable[[], None] = ignore) -> None:
    last_move = (st.session_state.get(key) or {}).get("move") or {}
    data = {
        "picture": picture.to_data(),
        "serial": last_move.get("serial", ""),
        "presented": presented,
        "language": current_language.get(),
    }
    mount = component(
        "lesson_stage", html='<div class="stage"></div>\n', css=stage_css(), js=asset("stage.js")
    )
    mount(key=key, data=data, on_move_change=on_move)


def reset(controls: Iterable[Control]) -> None:
    for control in controls:
        url.write(control.key, None)


def from_url(key: str, options: Iterable[str]) -> str:
    """The option that the URL names, or else the first."""
    listed = list(options)
    return url.read(key) if url.read(key) in listed else listed[0]


def _slider(slider: Slider) -> float:
    return live_slider(
        translate(slider.label),
        key=slider.key,
        low=slider.low,
        high=slider.high,
        step=slider.step,
        default=slider.default,
    )


def _choice(choice: Choice) -> str:
    names = {option: translate(name) for option, name in choice.options.items()}
    settings = bound_to_url(names, choice.key, None)
    return str(st.segmented_control(translate(choice.label), required=True, wrap=True, **settings))
