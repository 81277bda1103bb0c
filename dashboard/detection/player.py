"""A video's events as a gallery, and the player that a card opens."""

from __future__ import annotations

from functools import partial
from typing import Any

import streamlit as st

from dashboard.detection.gallery import open_image
from dashboard.frontend import asset
from dashboard.i18n.language import tr
from dashboard.output.figures import style
from dashboard.output.pictures.events import Events
from dashboard.output.pictures.footage import Footage
from dashboard.state import url
from dashboard.widgets import photo_route
from dashboard.widgets.choices import class_options, paged
from dashboard.widgets.live import live_component
from dashboard.widgets.streamlit_adapter import Container
from dashboard.widgets.tables import csv_download
from dashboard.widgets.viewer import PER_PAGE, Action, return_to_card, show_cards
from metrics.core.unique_names import shortened


def show_events(events: Events, toolbar: Container) -> None:
    with toolbar:
        st.markdown(tr("**{count:,} case**", "**{count:,} cases**", count=len(events)), width="stretch")
        page = paged(len(events), PER_PAGE)
    if not len(events):
        st.info(tr("There are no such cases at these settings."))
        return
    show_cards([events.card(at) for at in range(len(events))[page]], open_image)
    meaning = {
        "gaps": tr("A gap is a run of frames in which an object is missed."),
        "ghosts": tr("A ghost is a run of frames in which a track is on no object."),
        "switches": tr("At a switch, an object goes on under another track's id."),
        "fragments": tr("At a fragment, an object is found again after it was lost."),
    }[events.kind]
    with st.container(horizontal=True, vertical_alignment="center"):
        order = tr("The longest come first. Click one to play it.")
        st.caption(f"{events.view.at_both}. {meaning} {order}", width="stretch")
        csv_download(partial(events.view.point.events, events.kind), key=events.kind)


def show_player(events: Events, image: str) -> None:
    view, case = events.view, url.read("case")
    others = [name for name in view.cache.project.models if name != view.model]
    rival = next(iter(url.names("against", others)), "")
    footage, place = Footage(view, image), events.place_of(case)
    names = [view.evaluation.dataset.images[each] for each in footage.images.tolist()]
    data: dict[str, Any] = {
        "names": names,
        "frames": events.lines.videos.frame[footage.images].tolist(),
        "at": footage.at,
        "held": [footage.held.start, footage.held.stop],
        "size": footage.size,
        "photos": photo_route.address(view.cache) if footage.canvas.photo else None,
        "case": case,
        "panels": [footage.panel(each, case) for each in (view, *[view.of(rival)] * bool(rival))],
        "heading": "" if place is None else f"{events.title(place)} · {events.reason(place)}",
        "position": "" if place is None else tr("{place:,} of {count:,}", place=place + 1, count=len(events)),
        "steps": [place is not None and 0 <= place + step < len(events) for step in (-1, 1)],
        "rivals": [*(class_options(others, tr("No second model")) | shortened(others)).items()]
        * bool(others),
        "rival": rival,
        "colours": {"tp": style.TP, "fp": style.FP, "fn": style.FN, "switch": style.MIXED_UP},
        "done": st.session_state.get("player_done", 0),
        "words": _words(),
    }

    def acted() -> None:
        action = st.session_state["player"]["action"]
        if action and action["serial"] > st.session_state.get("player_done", 0):
            st.session_state["player_done"] = action["serial"]
            _act(events, place, action)

    sources = {"html": asset("player.html"), "css": asset("viewer.css") + asset("player.css")}
    mount = live_component("player", "footage.js", "player.js", **sources)
    mount(key="player", data=data, on_action_change=acted)


def _act(events: Events, place: int | None, action: Action) -> None:
    url.write("image", str(action["image"]))
    if action["do"] == "step" and place is not None and 0 <= place + action["value"] < len(events):
        open_image(dict(zip(("image", "id"), events.entry(place + action["value"]), strict=True)))
    elif action["do"] in ("follow", "rival"):
        url.write("case" if action["do"] == "follow" else "against", str(action["value"]) or None)
    elif action["do"] == "inspect":
        url.write("show", "mistakes")
        url.write("case", None)
    elif action["do"] == "close":
        return_to_card(url.read("case"), place)
        url.write("image", None)
        url.write("case", None)


def _words() -> dict[str, str]:
    return {
        "back": tr("Back to the gallery"),
        "previous": tr("Previous"),
        "next": tr("Next"),
        "play": tr("Play"),
        "pause": tr("Pause"),
        "frame": tr("Frame"),
        "earlier": tr("One frame back"),
        "later": tr("One frame on"),
        "inspect": tr("Inspect this frame"),
        "fullscreen": tr("Full screen"),
        "rival": tr("Second model"),
        "missed": tr("missed"),
        "false": tr("false"),
        "switch": tr("new id"),
        "key": tr("Dotted boxes are the truth, and each track has its colour. Click a box to follow it."),
    }
