"""The leaderboard, and whether its differences are real."""

from __future__ import annotations

from collections.abc import Sequence

import streamlit as st

from dashboard.detection.background import resampled
from dashboard.detection.compared_models import ComparedModels
from dashboard.i18n.language import tr
from dashboard.output.figures.estimates import standings_figure
from dashboard.output.paired_tests import pair_headings, pairs_table
from dashboard.output.standings import LISTED_PAIRS, Standings, setting_of, standings
from dashboard.output.tables.comparison import leaderboard_table, reversals_table
from dashboard.output.tables.detection import score_headings
from dashboard.output.text import for_markdown, markdown_list, markdown_message
from dashboard.state.view import View, points_of
from dashboard.widgets.charts import show_chart
from dashboard.widgets.choices import url_toggle
from dashboard.widgets.tables import show_table, table_downloads
from metrics.detection.subsets.scorers import RANKED_METRICS


def show_leaderboard(compared: ComparedModels) -> None:
    verdict = st.container(key="verdict")
    points, baseline = points_of(compared.views), compared.baseline
    headings, metric = score_headings(baseline), baseline.metric
    show_table(leaderboard_table(points, by=metric), key="leaderboard", headings=headings, bars=[metric])
    if any(point.thresholds for point in points.values()):
        # The Confidence column has only the slider's.
        st.caption(for_markdown(setting_of(compared.views)))
    st.markdown(tr("**Differences from {model}**", model=for_markdown(baseline.model)))
    gaps = leaderboard_table(points, baseline=baseline.model, by=metric)
    gaps = gaps[gaps["model"] != baseline.model].drop(columns="confidence")
    show_table(gaps, key="differences", headings=headings, signed=list(gaps.columns[1:]))
    with verdict:
        if result := standings_of(compared.views):
            st.info(markdown_message(result.verdict), icon=":material/balance:")
            if result.reversals or result.caveats:
                with st.expander(markdown_message(result.reversals_title), expanded=True):
                    if result.reversals:
                        show_table(reversals_table(result), key="reversals", downloads=False)
                    st.caption(" ".join(map(markdown_message, result.caveats)))
    if result:
        _show_uncertainty(compared, result)


def standings_of(views: Sequence[View]) -> Standings | None:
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
                headings=pair_headings(pairs),
                signed=["difference"],
                downloads=False,
            )
        else:
            st.markdown(markdown_list(result.sentences(result.pairs(compared.baseline.model))))
        st.caption(" ".join(map(markdown_message, (result.method, *result.bootstrap.notices))))
        table_downloads(pairs_table(pairs), key="pairs", headings=pair_headings(pairs))
