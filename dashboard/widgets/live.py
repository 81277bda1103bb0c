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
from dashboard.state.frames import FrameSource, Pieces, Setting, page_running, publish, taking_turns
from dashboard.state.query import NotHere
from dashboard.widgets.fragments import fragment
from dashboard.widgets.history import show_not_here
from dashboard.widgets.streamlit_adapter import component

_AFTER_DRAG = "after_drag"


@dataclass
class _PageState:
    """What one run of a page has registered."""

    source: FrameSource
    setting: Setting
    view: Any
    subject: str
    has_part_after_drag: bool = False
    has_ended: bool = False


@contextmanager
def live_page(library: str) -> Iterator[None]:
    """Around a page. At its end the controls learn that they may send again, and where the frames are.

    The browser starts on Plotly's script, at the address `library`, while the page is still being made.
    """
    state = st.session_state
    state["live_page"], state["redrawn"] = None, []
    live_component("live", "load_plotly.js", "live.js")(key="live", data={"library": library}, height=1)
    with page_running():
        try:
            yield
        except NotHere as missing:
            state["live_page"] = None
            show_not_here(missing)
    page: _PageState | None = state["live_page"]
    if page and page.source.parts:
        state["frame_source"] = publish(page.source)
        page.has_ended = True
    _report_end("finished", page if page and page.source.parts else None)


def _report_end(key: str, page: _PageState | None, **more: object) -> None:
    state = st.session_state
    state["live_runs"] = state.get("live_runs", 0) + 1
    source = page and {"name": page.source.name, "setting": page.setting}
    data = {
        "serials": list(state.get("live_serials", {}).values()),
        "source": source,
        "run": state["live_runs"],
    }
    component("finished", js=asset("finished.js"))(key=key, data=data | more, height=1)


def show_after_drag(show: Callable[[Any], None], *, outdates_page: Callable[[Any, Any], bool]) -> None:
    """Draw the one part of a page that is updated only when a drag ends.

    All else follows by frames, so the end of a drag runs this part alone, and sends the last frame with it.
    That is a fraction of a page's work, which lets one server serve a whole class.
    """
    page: _PageState = st.session_state["live_page"]
    page.has_part_after_drag = True

    def part() -> None:
        if not page.has_ended:
            show(page.view)
            return
        with page_running(), taking_turns():
            setting = {key: url.read(key, value) for key, value in page.setting.items()}
            view = page.source.view_at(setting)
            if _source_name(page.subject, setting) != page.source.name or outdates_page(page.view, view):
                st.rerun()
            page.setting, page.view = setting, view
            show(view)
            frame = {key: page.source.part(key, setting, lambda: view) for key in page.source.parts}
            raw = {
                key: {name: msgspec.Raw(each) for name, each in part.items()} for key, part in frame.items()
            }
            _report_end("released", page, frame=msgspec.json.encode(raw).decode())

    fragment(part, key=_AFTER_DRAG)()


def redrawn_after_drag(show: Callable[[], None], key: str) -> None:
    """For a download on such a page. Streamlit forgets the file of one that the run does not draw."""
    st.session_state["redrawn"].append(key)
    with st.container(width="content"):
        fragment(show, key=key)()


def latest_view() -> Callable[[], Any]:
    """For a download, which runs later: the view as it is by then."""
    page: _PageState = st.session_state["live_page"]
    return lambda: page.view


def rerun_after_drag() -> None:
    """At the end of a control's callback, where the page has a part from `show_after_drag`."""
    page: _PageState | None = st.session_state.get("live_page")
    if page and page.has_part_after_drag and page.has_ended and not url.is_dragging():
        st.rerun([_AFTER_DRAG, *st.session_state["redrawn"]])


def live_component(name: str, *scripts: str, **sources: Any) -> Any:
    return component(name, js="".join(map(asset, ("shared.js", *scripts))), **sources)


def start_frames(subject: str, setting: Setting, view: Any, view_at: Callable[[Setting], Any]) -> None:
    """Let the parts that follow be drawn for any value of the controls in `setting`.

    They may depend on the page, the rest of its URL and `subject`, which is secret where the data are.
    """
    source = FrameSource(_source_name(subject, setting), tuple(setting), view_at)
    st.session_state["live_page"] = _PageState(source, setting, view, subject)


def _source_name(subject: str, setting: Setting) -> str:
    rest = {key: value for key, value in url.current_query().items() if key not in setting}
    identity = subject, url.page(), sorted(rest.items()), current_language.get()
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:32]


def live_part(key: str, draw: Callable[[Any], Pieces]) -> Pieces:
    """Add a part to this page's frames, and draw it for the controls' present values."""
    page: _PageState = st.session_state["live_page"]
    page.source.parts[key] = draw
    return page.source.part(key, page.setting, lambda: page.view)


def view_of_this_run() -> Any:
    return st.session_state["live_page"].view


def live_html(markup: Callable[[Any], str], *, key: str) -> None:
    """`markup` escapes users' text itself."""
    pieces = live_part(key, lambda view: {"html": msgspec.json.encode(markup(view))})
    mount = live_component("markup", "markup.js", html='<div class="markup"></div>\n', isolate_styles=False)
    mount(key=key, data={"key": key, "html": msgspec.json.decode(pieces["html"])})


def live_text(words: Callable[[Any], str], *, key: str, quiet: bool = False) -> None:
    live_html(lambda view: f'<p class="{"quiet" * quiet}">{escape(words(view))}</p>', key=key)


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
