"""An example on the page: its controls, whose values live in the URL, above its picture."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Set

import msgspec
import streamlit as st

from dashboard.i18n.language import current_language, translate
from dashboard.lessons.controls import Box, Choice, Control, Example, Mask, Slider
from dashboard.lessons.drawing.nodes import Node
from dashboard.lessons.drawing.palette import stage_css
from dashboard.state import url
from dashboard.state.frames import Setting
from dashboard.widgets.choices import bound_to_url
from dashboard.widgets.live import keep_move, live_component, live_part, start_frames
from dashboard.widgets.slider import live_slider


def show_example(example: Example, *, key: str, presented: bool, hidden: Set[str] = frozenset()) -> None:
    moving = [control for control in example.controls if not isinstance(control, Choice)]
    choices: dict[str, object] = {}
    replaced = {each.replaces for each in moving if isinstance(each, Mask) and each.valid(url.read(each.key))}
    with st.container(horizontal=True, key="lesson_controls"):
        for control in example.controls:
            if control.key in hidden:
                if isinstance(control, Choice):
                    choices[control.key] = from_url(control.key, control.options)
            elif isinstance(control, Slider):
                _slider(control)
            elif isinstance(control, Choice):
                choices[control.key] = _choice(control, is_replaced=control.key in replaced)

    def values_at(setting: Setting) -> dict[str, object]:
        return choices | {control.key: control.parse(setting[control.key]) for control in moving}

    setting = {control.key: control.valid(url.read(control.key)) for control in moving}
    start_frames(key, setting, values_at(setting), values_at)
    pieces = live_part(
        key, lambda values: {"picture": msgspec.json.encode(example.draw(**values).without(hidden).to_data())}
    )
    in_picture = {control.key: control.valid for control in moving if isinstance(control, Box | Mask)}
    layout = repr((sorted(hidden), choices, presented, current_language.get()))
    _mount(msgspec.json.decode(pieces["picture"]), key, presented, in_picture, layout)


def show_picture(picture: Node, *, key: str, presented: bool) -> None:
    _mount(picture.to_data(), key, presented, {})


def _mount(
    picture: object, key: str, presented: bool, controls: Mapping[str, Callable[[str], str]], layout: str = ""
) -> None:
    """With a `layout`, the picture fills the window, and is fitted again whenever that text changes."""
    data = {
        "key": key,
        "picture": picture,
        "controls": list(controls),
        "presented": presented,
        "layout": layout,
        "language": current_language.get(),
    }
    mount = live_component(
        "lesson_stage", "mask.js", "stage.js", html='<div class="stage"></div>\n', css=stage_css()
    )
    mount(key=key, data=data, on_move_change=lambda: keep_move(key, controls))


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


def _choice(choice: Choice, *, is_replaced: bool) -> str:
    names = {option: translate(name) for option, name in choice.options.items()}
    settings = bound_to_url(names, choice.key, None, choice.clears)
    chosen: str = st.session_state[settings["key"]]
    if is_replaced:
        # With none pressed, the same option can be chosen again.
        st.session_state[settings["key"]] = None
    st.segmented_control(translate(choice.label), required=True, wrap=True, **settings)
    return chosen
