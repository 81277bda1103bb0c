"""Why one tool's mAP differs from another's."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from dashboard.i18n.language import tr, translate
from dashboard.output.tables.detection import score_headings
from dashboard.output.text import markdown_message, number
from dashboard.state.project_cache import ProjectCache
from dashboard.state.view import IOU_STEPS, View
from dashboard.widgets.choices import url_select, url_text
from dashboard.widgets.headline import Tile, show_headline
from dashboard.widgets.notices import show_error
from dashboard.widgets.progress import when_done
from dashboard.widgets.tables import show_table
from metrics.detection.comparison.printed_number import parse_printed, possible_numbers, reproduce
from metrics.detection.comparison.protocol_walk import maps_by_iou, stages, walk
from metrics.detection.protocols import PROTOCOLS, Protocol, protocol_named
from metrics.detection.rule_notices import tool_protocol
from metrics.messages import InputError

Maps = dict[Protocol, dict[float, float]]


def show_protocols(view: View) -> None:
    st.subheader(tr("Why does my mAP differ from another tool's?"))
    own = view.protocol
    protocols = {name: protocol_named(name, None, own.geometry, own.sigmas) for name in PROTOCOLS} | {
        own.name: own
    }
    headline = st.container()
    printed = url_text(
        tr("The number that your tool printed"), key="printed", placeholder="0.513", max_chars=24, width=356
    )
    answer = st.container()
    names = {name: name for name in protocols}
    usual = own.name if own.name != "coco" else tool_protocol(view.evaluation.dataset) or "voc07"
    with st.container(horizontal=True):
        start = url_select(tr("From the rules of"), names, key="from", default="coco", width=170)
        end = url_select(tr("To the rules of"), names, key="to", default=usual, width=170)
    route = stages(protocols[start], protocols[end])

    def show_tiles(maps: Maps) -> None:
        show_headline(
            Tile(name, number(maps[rules][view.iou], 4) if rules in maps else "…", view.map_title, label=name)
            for name, rules in protocols.items()
        )

    wanted = dict.fromkeys([own, *protocols.values(), *(stage.protocol for stage in route)])
    with headline:
        if (maps := _maps(view, tuple(wanted), show_tiles)) is None:
            return
        show_tiles(maps)
    if printed.strip():
        with answer:
            _show_reproduction(view, printed)
    last = replace(view, protocol=protocols[end]).point
    rows = [
        (step.rule.render(translate), step.setting.render(translate), step.map, step.moved)
        for step in walk(route, lambda rules: maps[rules][view.iou], last)
    ]
    table = pd.DataFrame(rows, columns=["rule", "setting", "map", "moved"])
    show_table(table, key="protocol_walk", headings=score_headings(view), signed=["moved"], digits=4)
    st.caption(tr("Each row changes one rule and keeps the changes above it, so the moves add up."))


def _show_reproduction(view: View, printed: str) -> None:
    try:
        parse_printed(printed)
    except InputError as error:
        show_error(error)
        return
    key = ("numbers", view.model, view.protocol.geometry, view.protocol.sigmas, view.classes, view.where)
    text = tr("Trying each protocol, threshold and detection limit…")
    numbers = when_done(view.cache, key, partial(possible_numbers, view.evaluation), text)
    if numbers is not None:
        found = reproduce(printed, numbers)
        lines = [markdown_message(found.verdict), *(f"- {markdown_message(line)}" for line in found.lines)]
        (st.success if found.matches and not found.matches[0].change else st.info)("\n".join(lines))


def _maps(view: View, protocols: Sequence[Protocol], meanwhile: Callable[[Maps], None]) -> Maps | None:
    """At first for this IoU alone. Once the slider moves, for all its steps, so that each is a look-up."""
    subject = replace(view, iou=0.5, confidence=0.0)
    first = st.session_state.setdefault("first_walked_iou", view.iou)
    ious = IOU_STEPS if view.iou != first and view.iou in IOU_STEPS else (view.iou,)

    def work(report: Callable[..., None]) -> Maps:
        maps: Maps = {}
        for rules in protocols:
            # Any other gets a cache of its own, so that only one more set of overlaps is in memory.
            cache = view.cache if rules == view.protocol else ProjectCache(view.cache.project)
            alone = replace(subject, cache=cache, protocol=rules)
            found = maps[rules] = {}
            for iou, value in maps_by_iou(alone.evaluation, ious):
                found[iou] = value
                report((len(maps) - 1 + len(found) / len(ious)) / len(protocols))
            report(len(maps) / len(protocols), dict(maps))
        return maps

    key = ("protocols", repr(subject.to_query()), protocols, ious)
    return when_done(view.cache, key, work, tr("Scoring under each set of rules…"), meanwhile)
