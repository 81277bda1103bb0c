"""The leaderboard, and whether its differences are real."""

from __future__ import annotations

import uuid
from concurrent.futures import wait
from functools import partial

import streamlit as st

from dashboard.detection.compared_models import ComparedModels
from dashboard.i18n.language import tr
from dashboard.output.figures.comparison import map_intervals
from dashboard.output.paired_tests import pair_headings, pairs_table
from dashboard.output.text import for_markdown, markdown_message
from dashboard.output.verdicts import difference_verdict, ranking_verdict
from dashboard.state.project_cache import Job
from dashboard.state.view import points_of
from dashboard.widgets.charts import show_chart
from dashboard.widgets.slider import is_dragging
from dashboard.widgets.tables import show_table, table_downloads
from metrics.detection.comparison.bootstrap import Bootstrap, bootstrap
from metrics.detection.comparison.models import leaderboard

WORTH_WAITING_SECONDS = 0.25
LISTED_PAIRS = 6


def show_leaderboard(compared: ComparedModels) -> None:
    verdict = st.container(key="verdict")
    points, baseline = points_of(compared.views), compared.baseline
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
    job = _bootstrap_job(compared)
    if wait([job.future], WORTH_WAITING_SECONDS).done:
        result = job.future.result()
        verdict.info(
            markdown_message(ranking_verdict(result.maps, result.pairs, "mAP")), icon=":material/trophy:"
        )
        _show_uncertainty(compared, result)
    else:
        with verdict:
            _show_progress(job)


def _bootstrap_job(compared: ComparedModels) -> Job:
    view = compared.baseline
    work = partial(bootstrap, {each.model: each.evaluation for each in compared.views}, iou=view.iou)
    visitor = st.session_state.setdefault("visitor", uuid.uuid4().hex)
    key = ("bootstrap", view.protocol, view.classes, view.iou)
    return view.cache.job(key, lambda report: work(progress=report), visitor)


@st.fragment(run_every=0.5)
def _show_progress(job: Job) -> None:
    if job.future.done():
        st.rerun()
    st.progress(job.progress, tr("Resampling the images to see which differences are real…"))


def _show_uncertainty(compared: ComparedModels, result: Bootstrap) -> None:
    st.subheader(tr("Is the difference real?"))
    left, right = st.columns([2, 3], gap="medium")
    with left:
        show_chart(map_intervals(compared.views, result), key="intervals")
    with right:
        pairs = result.pairs
        if len(pairs) > LISTED_PAIRS:
            pairs = tuple(pair for pair in pairs if compared.baseline.model in (pair.a, pair.b))
        st.markdown("\n".join(f"- {markdown_message(difference_verdict(pair, 'mAP'))}" for pair in pairs))
        method = tr(
            "{count:,} paired resamples of the images. P-values are Holm-corrected over all pairs; "
            "intervals are not.",
            count=result.resamples,
        )
        st.caption(" ".join([method, *map(markdown_message, result.notices)]))
        table_downloads(pairs_table(result.pairs), key="pairs", headings=pair_headings())
