"""A metric with its interval: by model, by slice and by training step."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from dashboard.i18n.language import tr, translate
from dashboard.output.figures import style
from dashboard.output.figures.bars import intervals_figure
from dashboard.output.figures.style import Figure, Spec
from dashboard.output.standings import Standings, measure_of
from dashboard.output.text import for_plotly, number
from dashboard.state.view import View
from metrics.core.slice_words import value_words
from metrics.detection.comparison.history import History

MOST_DRAWN = 60
"""Of a chart's intervals. The table beside it has them all."""


def standings_figure(standings: Standings) -> Figure:
    result, name = standings.bootstrap, _name(standings.views)
    values, intervals = list(result.values.values()), list(result.intervals.values())
    return intervals_figure(list(result.values), values, intervals, name, **_titles(standings.views))


def slices_figure(table: pd.DataFrame, views: Sequence[View]) -> Figure:
    """`table` is a `slices_table`."""
    names = list(table["value"].unique()[: max(MOST_DRAWN // len(views), 1)])
    traces = []
    for place, view in enumerate(views):
        rows = table[table["model"] == view.model].head(len(names))
        ys = np.arange(len(names)) + 0.7 * ((place + 0.5) / len(views) - 0.5)
        traces.append(
            _markers(view, rows[[view.metric, "low", "high"]], "x", size=9) | {"y": style.drawable(ys)}
        )
    frame, labels = _titles(views), [value_words(name).render(translate) for name in names]
    if len(names) < table["value"].nunique():
        frame["title"] = tr("{title}: the first {count}", title=frame["title"], count=len(names))
    return style.figure(
        traces,
        xaxis=style.axis(_name(views)),
        yaxis=style.name_axis(labels, range=[len(names) - 0.5, -0.5], ticklabelstandoff=4),
        margin={"l": style.text_width(labels) + 18},
        height=max(240, 100 + len(names) * (12 + 12 * len(views)) + 30 * (len(views) > 1)),
        legend=len(views) > 1,
        **frame,
    )


def history_figure(history: History, views: Sequence[View]) -> Figure:
    table, colour = history.table, style.usual_colour(0)
    steps = table["step"].tolist()
    edge = {"type": "scatter", "mode": "lines", "x": steps, "line": {"width": 0}, "hoverinfo": "skip"}
    traces: list[Spec] = [
        {**edge, "y": style.drawable(table["low"]), "showlegend": False},
        {
            **edge,
            "y": style.drawable(table["high"]),
            "fill": "tonexty",
            "fillcolor": style.faded(colour, 0.16),
            "name": tr("95% interval"),
        },
        {**edge, "y": style.drawable(table["value"]), "line": {"color": colour}, "showlegend": False},
    ]
    is_best, is_level = table["model"] == history.best, table["model"].isin(history.level_with_best)
    is_open = table["model"].isin(history.undecided)
    for name, chosen, marker in (
        (tr("Best"), is_best, {"symbol": "star", "size": 16, "color": style.TP}),
        (tr("Level with the best"), is_level, {"symbol": "diamond", "size": 10, "color": style.TP}),
        (tr("Lower, but not clearly"), is_open, {"symbol": "circle-open", "size": 9, "color": colour}),
        (tr("Clearly worse"), ~(is_best | is_level | is_open), {"size": 7, "color": colour}),
    ):
        rows = table[chosen]
        place = {"x": rows["step"].tolist(), "y": style.drawable(rows["value"])}
        hover = _hover(*(rows[column].to_numpy() for column in ("value", "low", "high")))
        traces.append(
            {"type": "scatter", "mode": "markers", "name": name, "marker": marker, **place, **hover}
        )
    axes: Spec = {"xaxis": style.axis(tr("Step")), "yaxis": style.axis(_name(views))}
    return style.figure(traces, legend=True, legend_corner="right", **axes, **_titles(views))


def cost_figure(standings: Standings, cost: str, budget: float | None) -> Figure:
    table, views = standings.trade_off(cost).table, standings.views
    front = table[table["unbeaten"]]
    traces: list[Spec] = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": tr("No other is better in both"),
            "x": front["cost"].tolist(),
            "y": style.drawable(front["value"]),
            "line": {"color": style.NEUTRAL, "dash": "dot", "width": 1.5},
            "marker": {"symbol": "circle-open", "size": 20, "color": style.NEUTRAL},
            "hoverinfo": "skip",
        }
    ]
    for view in views:
        if len(row := table[table["model"] == view.model]):
            traces.append(
                _markers(view, row[["value", "low", "high"]], "y", size=10) | {"x": row["cost"].tolist()}
            )
    line = {"type": "line", "x0": budget, "x1": budget, "y0": 0, "y1": 1, "yref": "paper"}
    return style.figure(
        traces,
        xaxis=style.axis(for_plotly(cost, 60)),
        yaxis=style.axis(_name(views)),
        shapes=[] if budget is None else [line | {"line": {"color": style.NEUTRAL, "dash": "dash"}}],
        legend=True,
        **_titles(views),
    )


def _markers(view: View, estimates: pd.DataFrame, axis: str, *, size: int) -> Spec:
    """A model's values along one axis. The columns are the value, and the two ends of its interval."""
    (value, low, high), colour = estimates.to_numpy().T, style.model_colour(view.index)
    bars = {"array": np.nan_to_num(high - value).tolist(), "arrayminus": np.nan_to_num(value - low).tolist()}
    return {
        "type": "scatter",
        "mode": "markers",
        "name": for_plotly(view.short_name),
        axis: style.drawable(value),
        f"error_{axis}": {**bars, "color": colour, "width": 0, "thickness": 2.5},
        "marker": {"size": size, "color": colour, "symbol": style.model_symbol(view.index)},
        **_hover(value, low, high),
    }


def _hover(*columns: np.ndarray) -> Spec:
    texts = [
        f"{number(value)} ({number(low)} – {number(high)})" for value, low, high in zip(*columns, strict=True)
    ]
    return {"text": texts, "hovertemplate": "%{text}"}


def _name(views: Sequence[View]) -> str:
    return views[0].name_of(views[0].metric).render(translate)


def _titles(views: Sequence[View]) -> Spec:
    return {"title": tr("Values with their 95% intervals"), "subtitle": measure_of(views).render(translate)}
