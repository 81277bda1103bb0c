"""The Video page's views: a tracker's scores, and each object's timeline."""

from __future__ import annotations

from functools import partial

import numpy as np
import streamlit as st

from dashboard.detection.links import open_gallery
from dashboard.i18n.language import tr
from dashboard.output.figures import tracking as figures
from dashboard.output.pictures.events import entry_at
from dashboard.output.tables.tracking import track_headings, trackers_table, videos_table
from dashboard.output.text import markdown_list, number
from dashboard.state.view import View
from dashboard.widgets.charts import show_chart
from dashboard.widgets.choices import class_options, paged, url_select
from dashboard.widgets.headline import Tile, show_headline
from dashboard.widgets.tables import show_table
from metrics.detection.tracking.missed import who_is_missed
from metrics.detection.tracking.result import tracking_of
from metrics.detection.tracking.timelines import Timelines, true_timelines
from metrics.detection.tracking.tracks import is_tracker

HEIGHT = "clamp(300px, 100vh - 400px, 560px)"
TRACKS_PER_PAGE = 24


def show_scores(view: View) -> None:
    def trackers(at: View) -> list[View]:
        return [each for each in at.every_model() if is_tracker(each.evaluation.dataset)]

    show_headline(_score_tiles)
    with st.container(horizontal=True, key="chart_row_even"):
        show_chart(figures.hota_parts_of, key="hota_parts", height=HEIGHT)
        if len(trackers(view)) > 1:
            show_chart(lambda at: figures.hota_by_iou_of(trackers(at)), key="hota_by_iou", height=HEIGHT)
        show_chart(lambda at: figures.finding_and_following_of(trackers(at)), key="deta_assa", height=HEIGHT)
    if len(trackers(view)) > 1:
        show_table(lambda at: trackers_table(trackers(at)), key="trackers", bars=["hota"])
    st.subheader(tr("By video"))
    if (row := show_table(videos_table, key="videos", bars=["hota"], opens=True)) is not None:
        videos = tracking_of(view.point).videos
        open_gallery(show="gaps", image=view.evaluation.dataset.images[videos.images_of(row)[0]])
    if len(view.evaluation.classes) > 1:
        st.subheader(tr("By class"))
        show_table(lambda at: tracking_of(at.point).per_class, key="tracked_classes", bars=["hota"])


def _score_tiles(view: View) -> list[Tile]:
    scores = tracking_of(view.point)
    placed = tr("Placing (LocA) {value}", value=number(scores["loca"]))
    lost = tr("{count:,} fragment", "{count:,} fragments", count=scores["fragments"])
    return [
        Tile("hota", number(scores["hota"]), tr("mean over 19 thresholds"), wide=True),
        Tile("deta", number(scores["deta"]), placed, tr("Finding (DetA)"), wide=True),
        Tile("assa", number(scores["assa"]), label=tr("Following (AssA)"), wide=True),
        Tile("mota", number(scores["mota"]), f"MOTP {number(scores['motp'])}"),
        Tile("idf1", number(scores["idf1"])),
        Tile("id_switches", f"{scores['id_switches']:,}", lost),
        *(
            Tile(key, f"{scores[key]:,}", is_count=True)
            for key in ("mostly_tracked", "partly_tracked", "mostly_lost")
        ),
    ]


def show_timelines(view: View) -> None:
    lines = true_timelines(view.point)
    st.markdown(markdown_list(who_is_missed(view.point)))
    tracks, names = lines.worst_first(), lines.videos.names
    with st.container(horizontal=True, vertical_alignment="center"):
        options = class_options(names, tr("All videos"))
        if len(names) > 1 and (video := url_select(tr("Video"), options, key="video", hide_label=True)):
            tracks = tracks[lines.columns["video"][tracks] == video]
        st.caption(tr("The most missed come first. Click a bar or a row to play it."), width="stretch")
        shown = tracks[paged(len(tracks), TRACKS_PER_PAGE)]
    if click := show_chart(figures.timelines_figure(view, lines, shown), key="timelines", clickable=True):
        _play(lines, int(figures.timeline_places(lines, shown)[click.trace][0][click.index[0]]))
    table = lines.table().iloc[np.flatnonzero(np.isin(lines.worst_first(), tracks))]
    show = partial(show_table, key="tracks", headings=track_headings(), bars=["recall"], opens=True)
    if (row := show(table.astype({"frames_until_found": "Int64"}))) is not None:
        _play(lines, int(lines.spans[0][tracks[row]]))


def _play(lines: Timelines, place: int) -> None:
    image, case = entry_at(lines, place)
    open_gallery(show="switches" if lines.is_switch[place] else "gaps", image=image, case=case)
