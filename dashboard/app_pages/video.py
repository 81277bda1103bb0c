"""Who is missed, for how long, and who is taken for whom."""

import streamlit as st

from dashboard.detection.controls import current_view
from dashboard.detection.links import GALLERY
from dashboard.detection.selection import event_lists
from dashboard.detection.video import show_scores, show_timelines
from dashboard.i18n.language import tr
from dashboard.state.view import View
from dashboard.widgets.choices import url_tabs
from dashboard.widgets.notices import show_error, show_notices
from metrics.detection.tracking.result import tracking_of
from metrics.detection.tracking.tracks import checked_tracks, is_tracker, predicted_tracks, true_tracks
from metrics.messages import InputError


def show_video(view: View) -> None:
    dataset = view.evaluation.dataset
    checked_tracks(dataset, is_truth=True)
    if predicted_tracks(dataset):
        try:
            show_notices(tracking_of(view.point).notices)
        except InputError as error:
            show_error(error)

    with st.container(horizontal=True, vertical_alignment="center"):
        tabs = {"scores": tr("Tracking scores")} if is_tracker(dataset) else {}
        tab = url_tabs(tabs | {"timelines": tr("Who is missed")})
        for kind, title in event_lists(view).items():
            st.page_link(GALLERY, label=title, query_params={"show": kind}, icon=":material/play_circle:")

    if tab == "scores":
        show_scores(view)
    else:
        show_timelines(view)


if true_tracks(current_view().evaluation.dataset):
    show_video(current_view())
else:
    st.info(tr("This page needs a ground truth with frames and track ids. The Trackers sample has them."))
