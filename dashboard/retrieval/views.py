"""The views of retrieval runs."""

from __future__ import annotations

from functools import partial

import pandas as pd
import streamlit as st

from dashboard.i18n.language import tr
from dashboard.output.exports import stacked
from dashboard.output.figures import retrieval as figures
from dashboard.output.figures import style
from dashboard.output.report.retrieval import retrieval_report
from dashboard.output.tables.retrieval import own_headings, runs_table
from dashboard.output.text import for_markdown, number
from dashboard.output.write_ups.retrieval import retrieval_write_up
from dashboard.paper.views import show_export
from dashboard.widgets.charts import show_chart
from dashboard.widgets.choices import url_tabs
from dashboard.widgets.headline import Tile, show_headline
from dashboard.widgets.pairs import choose_pair
from dashboard.widgets.tables import csv_download, show_table
from metrics.retrieval.evaluation import RetrievalResult
from metrics.retrieval.measures import RunEvaluation

CHART_HEIGHT = "clamp(310px, 100vh - 390px, 31vw)"
MOST_CHIPS = 100


def show_retrieval(result: RetrievalResult, run: RunEvaluation, k: int) -> None:
    means, headings = run.summary(k), own_headings(k)
    means["MAP"] = means["map"]
    terms = [key for key in means if key.endswith("_at_k")] + ["MAP", "mrr", "r_precision", "ndcg", "aupr"]
    show_headline(Tile(term, number(means[term]), label=headings.get(term)) for term in terms)
    views = {"curves": tr("Curves"), "queries": tr("Queries"), "compare": tr("Compare runs")}
    view = url_tabs(views | {"export": tr("Export")})
    if view == "curves":
        _curves(result, run, k)
    elif view == "queries":
        _queries(run, k)
    elif view == "export":
        show_export("retrieval", partial(retrieval_write_up, result, k), partial(retrieval_report, result, k))
    else:
        _compare(result, k)


def _curves(result: RetrievalResult, run: RunEvaluation, k: int) -> None:
    by_cutoff, raw, interpolated = st.columns(3)
    with by_cutoff:
        show_chart(figures.cutoff_figure(run, k), key="by_cutoff", height=CHART_HEIGHT)
    with raw:
        show_chart(figures.raw_pr_figure(result.runs, k), key="raw_pr", height=CHART_HEIGHT)
        csv_download(lambda: _points(result, "pr_curve"), key="pr_curve")
    with interpolated:
        show_chart(figures.eleven_point_figure(result.runs), key="eleven_point", height=CHART_HEIGHT)
        csv_download(
            lambda: _points(result, "eleven_point_curve").drop(columns="k"), key="eleven_point_curve"
        )
        st.caption(
            tr("As in the textbook. trec_eval 10 rounds each recall to a count, and can differ a little.")
        )


def _points(result: RetrievalResult, curve: str) -> pd.DataFrame:
    frames = {run.name: getattr(run, curve).to_frame("recall", "precision", "k") for run in result.runs}
    return stacked("run", frames)


def _queries(run: RunEvaluation, k: int) -> None:
    table = run.per_query(k)
    clicked = show_table(
        table, key="per_query", headings=own_headings(k), bars=["ap"], selectable=True, most_rows=5
    )
    query = table["query"].iloc[clicked or 0]
    ranked = run.ranked_list(query)
    st.markdown(tr("**Query {query}.** Click a line above for another.", query=for_markdown(query)))
    st.html(_chips(ranked["hit"].head(MOST_CHIPS).tolist(), k))
    verdicts = pd.Series(tr("not relevant"), ranked.index).mask(ranked["grade"].isna(), tr("not judged"))
    ranked = ranked.assign(hit=verdicts.mask(ranked["hit"], tr("✓ relevant")))
    listing, missed = st.columns([3, 1], gap="medium")
    with listing:
        show_table(_whole_grades(ranked), key="ranked_list", headings=own_headings(k), most_rows=10)
    with missed:
        absent = _whole_grades(run.missed(query))
        st.caption(
            tr(
                "{count:,} relevant document was never returned",
                "{count:,} relevant documents were never returned",
                count=len(absent),
            )
        )
        if len(absent):
            show_table(absent, key="missed", headings=own_headings(k), most_rows=9, downloads=False)


def _whole_grades(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(grade=table["grade"].convert_dtypes())


def _chips(hits: list[bool], k: int) -> str:
    """The top of the list at a glance: a tick for each hit, faded past the cut-off."""
    chips = (
        f'<span title="{rank}" style="width:1.4rem;text-align:center;border-radius:4px;color:white;'
        f'background:{style.TP if hit else style.NEUTRAL};opacity:{1 if rank <= k else 0.35}">'
        f"{'✓' if hit else '·'}</span>"
        for rank, hit in enumerate(hits, start=1)
    )
    return f'<div class="ranked" style="display:flex;flex-wrap:wrap;gap:2px">{"".join(chips)}</div>'


def _compare(result: RetrievalResult, k: int) -> None:
    show_table(runs_table(result, k), key="runs", headings=own_headings(k))
    if not result.pairs:
        st.caption(tr("Load two or more runs to test their difference."))
        return
    st.subheader(tr("Differences in MAP (paired t-test over the queries)"))
    pair = choose_pair(result.pairs, "MAP", own_headings(k))
    show_chart(figures.query_gains_figure(result, pair.a, pair.b), key="query_gains")
    csv_download(lambda: result.by_query(pair.a, pair.b), key="ap_by_query")
