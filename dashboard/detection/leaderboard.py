"""The leaderboard, whether its differences are real, and a run's history."""

from __future__ import annotations

import streamlit as st

from dashboard.detection.background import resampled
from dashboard.detection.compared_models import ComparedModels
from dashboard.detection.links import open_changes
from dashboard.i18n.language import tr
from dashboard.output.figures.estimates import history_figure, standings_figure
from dashboard.output.paired_tests import pair_headings, pairs_table
from dashboard.output.standings import LISTED_PAIRS, Standings, history_sentences, standings
from dashboard.output.text import for_markdown, markdown_list, markdown_message
from dashboard.state.view import points_of
from dashboard.widgets.charts import show_chart
from dashboard.widgets.choices import url_toggle
from dashboard.widgets.tables import csv_download, show_table, table_downloads
from metrics.detection.comparison.models import leaderboard
from metrics.detection.subsets.scorers import RANKED_METRICS

MOST_LOST = 1000


def show_leaderboard(compared: ComparedModels) -> None:
    verdict = st.container(key="verdict")
    points, baseline = points_of(compared.views), compared.baseline
    headings, metric = {"roc_auc": tr("Box AUC")}, baseline.metric
    show_table(leaderboard(points, by=metric), key="leaderboard", headings=headings, bars=[metric])
    st.markdown(tr("**Differences from {model}**", model=for_markdown(baseline.model)))
    gaps = leaderboard(points, baseline=baseline.model, by=metric)
    gaps = gaps[gaps["model"] != baseline.model].drop(columns="confidence")
    show_table(gaps, key="differences", headings=headings, signed=list(gaps.columns[1:]))
    with verdict:
        if result := _standings(compared):
            st.info(markdown_message(result.verdict), icon=":material/balance:")
    if result:
        _show_uncertainty(compared, result)


def show_history(compared: ComparedModels) -> None:
    result = _standings(compared)
    if not (result and (history := result.history)):
        return
    chart, words = st.columns([3, 2], gap="medium")
    with chart:
        show_chart(
            history_figure(history, result.views), key="by_step", height="clamp(300px, 100vh - 350px, 520px)"
        )
        csv_download(lambda: history.table, key="by_step")
    with words:
        st.markdown(markdown_list(history_sentences(history)))
        if len(lost := history.lost_objects.head(MOST_LOST)):
            headings = {"last_found": tr("Last found by")}
            row = show_table(lost, key="lost_objects", headings=headings, opens=True, most_rows=7)
            if row is not None:
                last = next(view for view in compared.views if view.model == list(history.steps)[-1])
                open_changes("broken", last, lost["last_found"].iloc[row], image=lost["image"].iloc[row])
    board = leaderboard({name: history.points[name] for name in history.steps})
    board.insert(0, "step", board["model"].map(history.steps))
    headings = {"step": tr("Step"), "roc_auc": tr("Box AUC")}
    show_table(board.sort_values("step"), key="steps", headings=headings, bars=[result.bootstrap.metric])


def _standings(compared: ComparedModels) -> Standings | None:
    views = compared.views
    result = resampled(
        views,
        "standings",
        lambda report: standings(views, progress=report).bootstrap,
        any_confidence=views[0].metric in RANKED_METRICS,
    )
    return Standings(views, result) if result else None


def _show_uncertainty(compared: ComparedModels, result: Standings) -> None:
    st.subheader(tr("Is the difference real?"))
    left, right = st.columns([2, 3], gap="medium")
    with left:
        show_chart(standings_figure(result), key="intervals")
    with right:
        pairs = result.bootstrap.pairs
        if len(pairs) > LISTED_PAIRS and url_toggle(
            tr("All {count} pairs", count=len(pairs)), key="all_pairs"
        ):
            show_table(
                pairs_table(pairs),
                key="all_pairs",
                headings=pair_headings(),
                signed=["difference"],
                downloads=False,
            )
        else:
            st.markdown(markdown_list(result.sentences(result.pairs(compared.baseline.model))))
        st.caption(" ".join(map(markdown_message, (result.method, *result.bootstrap.notices))))
        table_downloads(pairs_table(pairs), key="pairs", headings=pair_headings())
