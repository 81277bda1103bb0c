"""The page's side of `live.js`: controls that report their moves, and parts that follow them by frames."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from html import escape
from typing import Any

import msgspec
import streamlit as st

from dashboard.frontend import asset
from dashboard.i18n.language import current_language
from dashboard.state import url
from dashboard.state.frames import Film, Pieces, Setting, page_running, publish, taking_turns
from dashboard.state.query import NotHere
from dashboard.widgets.fragments import fragment
from dashboard.widgets.history import show_not_here
from dashboard.widgets.streamlit_adapter import component

_STILL = "still_part"


@dataclass
class _Take:
    film: Film
    setting: Setting
    scene: Any
    subject: str
    has_still_part: bool = False
    is_complete: bool = False


@contextmanager
def live_page() -> Iterator[None]:
    """Around a page. At its end the controls learn that they may send again, and where the frames are."""
    state = st.session_state
    state["live_take"] = None
    live_component("live", "live.js")(key="live", data={}, height=1)
    with page_running():
        try:
            yield
        except NotHere as missing:
            state["live_take"] = None
            show_not_here(missing)
    take: _Take | None = state["live_take"]
    if take and take.film.parts:
        state["live_film"] = publish(take.film)
        take.is_complete = True
    _report_end("finished", take if take and take.film.parts else None)


def _report_end(key: str, take: _Take | None, **more: object) -> None:
    state = st.session_state
    state["live_runs"] = state.get("live_runs", 0) + 1
    film = take and {"name": take.film.name, "setting": take.setting}
    data = {"serials": list(state.get("live_serials", {}).values()), "film": film, "run": state["live_runs"]}
    component("finished", js=asset("finished.js"))(key=key, data=data | more, height=1)


def still_part(show: Callable[[Any], None], *, outdates_page: Callable[[Any, Any], bool]) -> None:
    """Draw the one part of a page that waits for the hand to let go.

    All else follows by frames, so letting go then runs this part alone, and sends the last frame with it.
    That is a fraction of a page's work, which lets one server serve a whole class.
    """
    take: _Take = st.session_state["live_take"]
    take.has_still_part = True

    def part() -> None:
        if not take.is_complete:
            show(take.scene)
            return
        with page_running(), taking_turns():
            setting = {key: url.read(key, value) for key, value in take.setting.items()}
            scene = take.film.scene(setting)
            if _film_name(take.subject, setting) != take.film.name or outdates_page(take.scene, scene):
                st.rerun()
            take.setting, take.scene = setting, scene
            show(scene)
            frame = {key: take.film.part(key, setting, lambda: scene) for key in take.film.parts}
            raw = {
                key: {name: msgspec.Raw(each) for name, each in part.items()} for key, part in frame.items()
            }
            _report_end("released", take, frame=msgspec.json.encode(raw).decode())

    fragment(part, key=_STILL)()


def latest_scene() -> Callable[[], Any]:
    """For a download, which runs later: the scene as it is by then."""
    take: _Take = st.session_state["live_take"]
    return lambda: take.scene


def run_still_part_alone() -> None:
    """At the end of a control's callback, where the page has such a part."""
    take: _Take | None = st.session_state.get("live_take")
    if take and take.has_still_part and take.is_complete and not url.is_dragging():
        st.rerun(_STILL)


def live_component(name: str, *scripts: str, **sources: Any) -> Any:
    return component(name, js="".join(map(asset, ("meet.js", *scripts))), **sources)


def start_film(subject: str, setting: Setting, scene: Any, scene_at: Callable[[Setting], Any]) -> None:
    """Let the parts that follow be drawn for any value of the controls in `setting`.

    They may depend on the page, the rest of its URL and `subject`, which is secret where the data are.
    """
    film = Film(_film_name(subject, setting), tuple(setting), scene_at)
    st.session_state["live_take"] = _Take(film, setting, scene, subject)


def _film_name(subject: str, setting: Setting) -> str:
    rest = {key: value for key, value in url.current_query().items() if key not in setting}
    identity = subject, url.page(), sorted(rest.items()), current_language.get()
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:32]


def live_part(key: str, draw: Callable[[Any], Pieces]) -> Pieces:
    """Add a part to this page's film, and draw it for the controls' present values."""
    take: _Take = st.session_state["live_take"]
    take.film.parts[key] = draw
    return take.film.part(key, take.setting, lambda: take.scene)


def current_scene() -> Any:
    return st.session_state["live_take"].scene


def live_html(markup: Callable[[Any], str], *, key: str) -> None:
    """`markup` escapes users' text itself."""
    pieces = live_part(key, lambda scene: {"html": msgspec.json.encode(markup(scene))})
    mount = live_component("markup", "markup.js", html='<div class="markup"></div>\n', isolate_styles=False)
    mount(key=key, data={"key": key, "html": msgspec.json.decode(pieces["html"])})


def live_text(words: Callable[[Any], str], *, key: str, quiet: bool = False) -> None:
    live_html(lambda scene: f'<p class="{"quiet" * quiet}">{escape(words(scene))}</p>', key=key)


def keep_move(widget: str, checks: Mapping[str, Callable[[str], str]]) -> bool:
    """In a control's callback: put its move in the URL, or hold it during a drag. Gives whether it is new.

    `checks` has each parameter that the widget may move, with a function that makes its text valid.
    """
    move, serials = st.session_state[widget]["move"], st.session_state.setdefault("live_serials", {})
    if not move or move["serial"] == serials.get(widget):
        return False
    serials[widget] = move["serial"]
    (url.write if move["settled"] else url.hold)(move["key"], checks[move["key"]](str(move["value"])))
    return True
