"""Why one tool's mAP differs from another's."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import pandas as pd
import streamlit as st

from dashboard.i18n.language import tr, translate
from dashboard.output.text import number
from dashboard.state.project_cache import ProjectCache
from dashboard.state.view import IOU_STEPS, View
from dashboard.widgets.choices import url_select
from dashboard.widgets.headline import Tile, show_headline
from dashboard.widgets.progress import when_done
from dashboard.widgets.tables import show_table
from metrics.detection.comparison.protocol_walk import maps_by_iou, stages, walk
from metrics.detection.protocols import PROTOCOLS, Protocol

Maps = dict[Protocol, dict[float, float]]


def show_protocols(view: View) -> None:
    st.subheader(tr("Why does my mAP differ from another tool's?"))
    protocols = PROTOCOLS | {view.protocol.name: view.protocol}
    headline = st.container()
    names = {name: name for name in protocols}
    with st.container(horizontal=True):
        start = url_select(tr("Walk from"), names, key="from", default="coco", width=140)
        end = url_select(tr("Walk to"), names, key="to", default="voc07", width=140)
    route = stages(protocols[start], protocols[end])
    maps = _maps(view, tuple(dict.fromkeys([*protocols.values(), *(stage.protocol for stage in route)])))
    if maps is None:
        return
    note = tr("mAP at IoU {iou:g}", iou=view.iou)
    with headline:
        show_headline(
            Tile(name, number(maps[rules][view.iou], 4), note, label=name)
            for name, rules in protocols.items()
        )
    last = replace(view, protocol=protocols[end]).point
    rows = [
        (step.rule.render(translate), step.setting.render(translate), step.map, step.moved)
        for step in walk(route, lambda rules: maps[rules][view.iou], last)
    ]
    table = pd.DataFrame(rows, columns=["rule", "setting", "map", "moved"])
    show_table(table, key="protocol_walk", signed=["moved"], digits=4)
    st.caption(tr("Each row changes one rule and keeps the changes above it, so the moves add up."))


def _maps(view: View, protocols: Sequence[Protocol]) -> Maps | None:
    """At first for this IoU alone. Once the slider moves, for all its steps, so that each is a look-up."""
    subject = replace(view, iou=0.5, confidence=0.0)
    first = st.session_state.setdefault("first_walked_iou", view.iou)
    ious = IOU_STEPS if view.iou != first and view.iou in IOU_STEPS else (view.iou,)

    def work(report: Callable[[float], None]) -> Maps:
        maps: Maps = {}
        for rules in protocols:
            # A cache of its own, so that only one protocol's overlaps are in memory at a time.
            alone = replace(subject, cache=ProjectCache(view.cache.project), protocol=rules)
            found = maps[rules] = {}
            for iou, value in maps_by_iou(alone.evaluation, ious):
                found[iou] = value
                report((len(maps) - 1 + len(found) / len(ious)) / len(protocols))
        return maps

    key = ("protocols", repr(subject.to_query()), protocols, ious)
    return when_done(view.cache, key, work, tr("Scoring under each set of rules…"))
