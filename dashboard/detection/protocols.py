"""Why one tool's mAP differs from another's."""

from __future__ import annotations

from functools import partial

import pandas as pd
import streamlit as st

from dashboard.i18n.language import tr, translate
from dashboard.output.text import number
from dashboard.state.view import View
from dashboard.widgets.choices import url_select
from dashboard.widgets.headline import Tile, show_headline
from dashboard.widgets.tables import show_table
from metrics.detection.comparison.protocol_walk import walk
from metrics.detection.protocols import PROTOCOLS


def show_protocols(view: View) -> None:
    st.subheader(tr("Why does my mAP differ from another tool's?"))
    protocols = PROTOCOLS | {view.protocol.name: view.protocol}
    evaluate = partial(view.cache.evaluation, view.model, classes=view.classes)
    note = tr("mAP at IoU {iou:g}", iou=view.iou)
    show_headline(
        Tile(name, number(evaluate(rules).matches(view.iou).map, 4), note, label=name)
        for name, rules in protocols.items()
    )
    names = {name: name for name in protocols}
    with st.container(horizontal=True):
        start = url_select(tr("Walk from"), names, key="from", default="coco", width=140)
        end = url_select(tr("Walk to"), names, key="to", default="voc07", width=140)
    steps = walk(evaluate, protocols[start], protocols[end], iou=view.iou, confidence=view.confidence)
    rows = [
        (step.rule.render(translate), step.setting.render(translate), step.map, step.moved) for step in steps
    ]
    table = pd.DataFrame(rows, columns=["rule", "setting", "map", "moved"])
    show_table(table, key="protocol_walk", signed=["moved"], digits=4)
    st.caption(tr("Each row changes one rule and keeps the changes above it, so the moves add up."))
