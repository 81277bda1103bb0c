"""The HTML report of one or several retrieval runs."""

from __future__ import annotations

import math

from dashboard.i18n.language import tr
from dashboard.output.figures import retrieval as figures
from dashboard.output.report.summary import full_report
from dashboard.output.tables.retrieval import overview_tables, own_headings
from dashboard.output.verdicts import difference_verdict
from dashboard.output.write_ups.retrieval import retrieval_write_up
from dashboard.write_up import NO_COVER, Cover
from metrics.retrieval.evaluation import RetrievalResult

MOST_QUERIES = 500


def retrieval_report(result: RetrievalResult, k: int, cover: Cover = NO_COVER) -> str:
    report = full_report(retrieval_write_up(result, k), cover)
    for title, table in overview_tables(result, k).items():
        report.heading(title)
        report.table(table, own_headings(k, result.pairs))
    report.bullets(difference_verdict(pair, "MAP") for pair in result.pairs if not math.isnan(pair.p_value))
    report.notices(result.notices)
    report.heading(tr("Curves"))
    report.figures(figures.raw_pr_figure(result.runs, k), figures.eleven_point_figure(result.runs))
    first, *others = result.runs
    for other in others:
        report.figures(figures.query_gains_figure(result, first.name, other.name))
    for run in result.runs:
        report.heading(run.name)
        queries = run.per_query(k)
        if len(queries) > MOST_QUERIES:
            report.paragraph(tr("The {count} queries with the lowest AP.", count=MOST_QUERIES))
            queries = queries.nsmallest(MOST_QUERIES, "ap")
        report.table(queries, own_headings(k))
    return report.html()
