"""Figures of retrieval runs, for the page and the report."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from dashboard.i18n.language import tr
from dashboard.output.figures import style
from dashboard.output.figures.bars import bars_figure
from dashboard.output.figures.curves import Line, curves_figure, pr_figure, series_figure, upright
from dashboard.output.figures.style import Figure
from metrics.core.curves import Curve
from metrics.retrieval.evaluation import RetrievalResult
from metrics.retrieval.measures import RunEvaluation

MOST_QUERY_BARS = 60
_FURTHER_CUTOFFS = 12


def raw_pr_figure(runs: Sequence[RunEvaluation], k: int) -> Figure:
    lines = []
    for index, run in enumerate(runs):
        means = run.summary(k)
        point = means["recall_at_k"], means["precision_at_k"]
        lines.append(Line(run.name, run.pr_curve, index, point, shaded=len(runs) == 1, steps=True))
    return pr_figure(lines, subtitle=tr("As the cut-off grows; marked at {k}", k=k), score_name=tr("Cut-off"))


def eleven_point_figure(runs: Sequence[RunEvaluation]) -> Figure:
    return series_figure(
        {run.name: (run.eleven_point_curve.x, run.eleven_point_curve.y) for run in runs},
        tr("Recall"),
        tr("Precision"),
        title=tr("11-point precision–recall"),
        subtitle=tr("Each query's best precision from that recall on"),
    )


def cutoff_figure(run: RunEvaluation, k: int) -> Figure:
    curve, means = run.pr_curve, run.summary(k)
    cutoffs, precisions, recalls = curve.scores, curve.y, curve.x
    if 0 < run.depth < k:
        # A typed cut-off may lie past the end of every list, and the curves must reach its markers.
        further = np.unique(np.geomspace(run.depth + 1, k, _FURTHER_CUTOFFS).round())
        there = [run.summary(int(each)) for each in further]
        cutoffs = np.append(cutoffs, further)
        precisions = np.append(precisions, [each["precision_at_k"] for each in there])
        recalls = np.append(recalls, [each["recall_at_k"] for each in there])
    lines = [
        Line(name, Curve(cutoffs, values, cutoffs), index, (k, means[key]), colour=colour)
        for name, values, index, key, colour in (
            ("P@k", precisions, 1, "precision_at_k", style.FP),
            (tr("Recall@k"), recalls, 2, "recall_at_k", style.FN),
        )
    ]
    return curves_figure(
        lines,
        style.axis(tr("Cut-off"), **({"type": "log", "dtick": 1} if max(run.depth, k) > 100 else {})),
        style.share_axis(tr("Value")),
        score_name="k",
        title=tr("Precision and recall by cut-off"),
        subtitle=run.name,
        shapes=[upright(k)],
    )


def query_gains_figure(result: RetrievalResult, a: str, b: str) -> Figure:
    gaps = result.by_query(a, b)
    subtitle = f"{a} − {b}"
    if len(gaps) > MOST_QUERY_BARS:
        gaps = gaps.loc[gaps["difference"].abs().nlargest(MOST_QUERY_BARS).index].sort_index()
        subtitle = tr("{a} − {b}, the {count} largest differences", a=a, b=b, count=MOST_QUERY_BARS)
    return bars_figure(
        gaps["query"].tolist(),
        {subtitle: gaps["difference"]},
        tr("Difference in AP"),
        colours=[style.TP if gap > 0 else style.FP for gap in gaps["difference"]],
        upright=True,
        title=tr("AP by query"),
        subtitle=subtitle,
    )
