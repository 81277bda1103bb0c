"""The leaderboard, and whether its differences are real."""

from __future__ import annotations

import uuid
from concurrent.futures import wait
from functools import partial

import streamlit as st

from dashboard.components.charts import show_chart
from dashboard.components.slider import is_dragging
from dashboard.components.tables import show_table, table_downloads
from dashboard.detection.contest import Contest
from dashboard.figures.comparison import map_intervals
from dashboard.language import tr
from dashboard.paired_tests import pair_headings, pairs_table
from dashboard.text import for_markdown, markdown_message
from dashboard.verdicts import difference_verdict, ranking_verdict
from dashboard.view import points_of
from dashboard.workspace import Job
from metrics.detection.bootstrap import Bootstrap, bootstrap
from metrics.detection.comparison import leaderboard

WORTH_WAITING_SECONDS = 0.25
LISTED_PAIRS = 6


def show_leaderboard(contest: Contest) -> None:
    verdict = st.container(key="verdict")
    points, baseline = points_of(contest.views), contest.baseline
    headings = {"roc_auc": tr("Box AUC")}
    show_table(leaderboard(points), key="leaderboard", headings=headings, bars=["map"])
    st.markdown(tr("**Differences from {model}**", model=for_markdown(baseline.model)))
    gaps = leaderboard(points, baseline=baseline.model)
    gaps = gaps[gaps["model"] != baseline.model].drop(columns="confidence")
    show_table(gaps, key="differences", headings=headings, signed=list(gaps.columns[1:]))

    if is_dragging():
        verdict.info(
            tr("The verdict follows when you let go of the slider."), icon=":material/hourglass_top:"
        )
        return
    job = _bootstrap_job(contest)
    if wait([job.future], WORTH_WAITING_SECONDS).done:
        result = job.future.result()
        verdict.info(
            markdown_message(ranking_verdict(result.maps, result.pairs, "mAP")), icon=":material/trophy:"
        )
        _show_uncertainty(contest, result)
    else:
        with verdict:
            _show_progress(job)


def _bootstrap_job(contest: Contest) -> Job:
    view = contest.baseline
    work = partial(bootstrap, {each.model: each.evaluation for each in contest.views}, iou=view.iou)
    visitor = st.session_state.setdefault("visitor", uuid.uuid4().hex)
    key = ("bootstrap", view.protocol, view.classes, view.iou)
    return view.workspace.job(key, lambda report: work(progress=report), visitor)


@st.fragment(run_every=0.5)
def _show_progress(job: Job) -> None:
    if job.future.done():
        st.rerun()
    st.progress(job.progress, tr("Resampling the images to see which differences are real…"))


def _show_uncertainty(contest: Contest, result: Bootstrap) -> None:
    st.subheader(tr("Is the difference real?"))
    left, right = st.columns([2, 3], gap="medium")
    with left:
        show_chart(map_intervals(contest.views, result), key="intervals")
    with right:
        pairs = result.pairs
        if len(pairs) > LISTED_PAIRS:
            pairs = tuple(pair for pair in pairs if contest.baseline.model in (pair.a, pair.b))
        st.markdown("\n".join(f"- {markdown_message(difference_verdict(pair, 'mAP'))}" for pair in pairs))
        method = tr(
            "{count:,} paired resamples of the images. P-values are Holm-corrected over all pairs; "
            "intervals are not.",
            count=result.resamples,
        )
        st.caption(" ".join([method, *map(markdown_message, result.notices)]))
        table_downloads(pairs_table(result.pairs), key="pairs", headings=pair_headings())
