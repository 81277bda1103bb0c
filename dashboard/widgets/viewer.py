"""The gallery of crops and the whole-image viewer that a crop opens, for any list of things on images."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from dashboard.frontend import asset
from dashboard.i18n.language import tr
from dashboard.output.photos import as_jpeg
from dashboard.output.pictures.canvas import Canvas
from dashboard.state import url
from dashboard.widgets.choices import PAGE
from dashboard.widgets.live import live_component
from dashboard.widgets.streamlit_adapter import component, serve_jpeg
from metrics.tasks.detection.project import Project

PER_PAGE = 18
BEHIND, AHEAD = 2, 3
"""How many neighbours the browser holds, so that an arrow key need not wait for the server."""
_MOVED = ("image", "case", "against", "suspect", "show", PAGE)
"""The parameters that actions write."""

Action = Mapping[str, Any]


def show_cards(
    cards: Sequence[Mapping[str, Any]],
    on_open: Callable[[Action], None] | None = None,
    *,
    is_strip: bool = False,
) -> Action | None:
    """A clicked card's `id` and `image` go to the callback `on_open`, and are returned.

    Without it, cards are only shown. A strip is one row of small ones.
    """

    def opened() -> None:
        if on_open and (card := st.session_state["gallery"]["open"]):
            on_open(card)

    sources = {
        "css": asset("shapes.css") + asset("gallery.css"),
        "js": asset("shapes.js") + asset("gallery.js"),
    }
    mount = component("gallery", html='<div class="gallery"></div>\n', **sources)
    left = st.session_state.pop("left_card", None)
    data = {"cards": cards, "opens": bool(on_open), "isStrip": is_strip, "left": left}
    clicked: Action | None = mount(key="gallery", data=data, on_open_change=opened).get("open")
    return clicked


def return_to_card(id: str, place: int | None) -> None:
    """In a callback: have the gallery show this card, on its page."""
    st.session_state["left_card"] = id
    if place is not None:
        url.write(PAGE, str(place // PER_PAGE + 1) if place >= PER_PAGE else None)


def around(place: int, count: int) -> range:
    return range(max(place - BEHIND, 0), min(place + AHEAD + 1, count))


def backdrop(project: Project, canvas: Canvas) -> dict[str, Any]:
    """A JPEG is sent as it is, with all its detail to zoom into."""
    address = None
    if canvas.photo:
        file = project.photo(canvas.name) or b""
        address = serve_jpeg(
            canvas.name, file if file.startswith(b"\xff\xd8") else as_jpeg(canvas.photo.picture)
        )
    return {"image": canvas.name, "size": canvas.size, "photo": address}


def show_viewer(data: Mapping[str, Any], act: Callable[[Action], None]) -> None:
    """`frontend/viewer.js` says what `data` holds. `act` is a callback, run once for each action in turn."""
    heard = st.session_state.setdefault("viewer_heard", {"last": (0, {})})

    def acted() -> None:
        # The browser repeats its actions until it hears of them, since quick reruns replace each other.
        # Until then its URL is out of date too.
        done, parameters = heard["last"]
        for action in st.session_state["viewer"]["actions"] or ():
            if action["serial"] == done:
                for key in _MOVED:
                    url.write(key, parameters[key])
            elif action["serial"] > done:
                act(action)
                heard["last"] = action["serial"], {key: url.read_all(key) for key in _MOVED}

    words = {
        "back": tr("Back to the gallery"),
        "previous": tr("Previous"),
        "next": tr("Next"),
        "play": tr("Play from here"),
        "fit": tr("Fit"),
        "fullscreen": tr("Full screen"),
        "hint": tr("Scroll to zoom, drag to pan, and double-click to fit."),
        "anyClass": tr("Any class"),
        "class": tr("Class"),
        "rival": tr("Second model"),
        "accept": tr("Accept"),
        "reject": tr("Reject"),
        "relabel": tr("Other class"),
        "skip": tr("Skip"),
        "undo": tr("Undo"),
    }
    sources = {"html": asset("viewer.html"), "css": asset("shapes.css") + asset("viewer.css")}
    mount = live_component("viewer", "shapes.js", "panel.js", "viewer.js", **sources)
    mount(
        key="viewer",
        data={**data, "words": words, "done": heard["last"][0]},
        on_actions_change=acted,
    )
