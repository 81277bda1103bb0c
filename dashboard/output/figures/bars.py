"""Values by name: bars, gains and losses, intervals and grids."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dashboard.i18n.language import tr
from dashboard.output.figures import style
from dashboard.output.figures.style import Figure, Spec, drawable
from dashboard.output.text import for_plotly, number
from metrics.core.unique_names import shortened

_MOST_LABELLED_BARS = 60


def bars_figure(
    names: Sequence[str],
    series: Mapping[str, ArrayLike],
    value_title: str,
    *,
    first_index: int = 0,
    colours: Sequence[str] | None = None,
    digits: int = 3,
    upright: bool = False,
    most: float | None = None,
    **frame: Any,
) -> Figure:
    """A bar for each name and series. `colours` go by name; without them, each series is a model."""
    if not names:
        return _nothing_to_draw(frame)
    name_key, value_key = ("x", "y") if upright else ("y", "x")
    labelled = len(names) * len(series) <= (_MOST_LABELLED_BARS // 4 if upright else _MOST_LABELLED_BARS)
    traces, short = [], shortened(series)
    for index, (model, values) in enumerate(series.items(), start=first_index):
        pattern = {"shape": style.model_pattern(index - first_index), "fillmode": "overlay", "size": 5}
        trace = {
            "type": "bar",
            "orientation": "v" if upright else "h",
            "name": for_plotly(short[model]),
            name_key: list(range(len(names))),
            value_key: drawable(np.nan_to_num(np.asarray(values, dtype=float))),
            "marker": {"color": colours or style.model_colour(index), "pattern": pattern},
            "text": [number(value, digits) for value in np.asarray(values, dtype=float)],
            "textposition": "outside" if labelled else "none",
            "cliponaxis": False,
            "constraintext": "none",
            "textfont": {"size": 11},
            "hovertemplate": f"%{{{name_key}}}: %{{text}}",
        }
        traces.append(trace)
    frame.setdefault("legend", len(series) > 1)
    value_axis = style.axis(value_title, rangemode="tozero", zeroline=True, zerolinecolor=style.NEUTRAL)
    if most is not None:
        value_axis["range"] = [0, 1.1 * most]
    if upright:
        return style.figure(traces, xaxis=style.name_axis(names, automargin=True), yaxis=value_axis, **frame)
    frame.setdefault("height", _height(len(names), 8 + 13 * len(series), frame["legend"]))
    return style.figure(traces, xaxis=value_axis, bargap=0.25, **_rows(names), **frame)


def gains_figure(names: Sequence[str], gains: ArrayLike, value_title: str, **frame: Any) -> Figure:
    """Differences from a baseline: gains to the right, losses to the left."""
    gains = np.asarray(gains, dtype=float)
    colours = [style.TP if gain > 0 else style.FP for gain in gains]
    figure = bars_figure(names, {value_title: gains}, value_title, colours=colours, **frame)
    # Room for the labels on both sides, which would otherwise run into the names.
    low, high = np.min(gains, initial=0), np.max(gains, initial=0)
    room = 0.16 * (high - low or 1)
    figure["layout"]["xaxis"]["range"] = [low - room, high + room]
    return figure


def intervals_figure(
    names: Sequence[str],
    values: Sequence[float],
    intervals: Sequence[tuple[float, float]],
    value_title: str,
    **frame: Any,
) -> Figure:
    """Each model's value with its interval."""
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "x": [low, value, high],
            "y": [index] * 3,
            "line": {"color": style.model_colour(index), "width": 2},
            # The ends are taller than the mark, which may be wider than a narrow interval.
            "marker": {
                "size": [10, 8, 10],
                "symbol": ["line-ns", style.model_symbol(index), "line-ns"],
                "line": {"color": style.model_colour(index), "width": [1.5, 0, 1.5]},
                "opacity": 1,
            },
            "hovertemplate": f"{number(value)} ({number(low)} – {number(high)})<extra></extra>",
        }
        for index, (value, (low, high)) in enumerate(zip(values, intervals, strict=True))
    ]
    frame.setdefault("height", _height(len(names), 32, False))
    return style.figure(traces, xaxis=style.axis(value_title), **_rows(names), **frame)


def grid_figure(
    names: Sequence[str], columns: ArrayLike, values: ArrayLike, x_title: str, value_title: str, **frame: Any
) -> Figure:
    """A heatmap of values from 0 to 1, with a row for each name."""
    if not names:
        return _nothing_to_draw(frame)
    colour = style.usual_colour(0)
    trace = {
        "type": "heatmap",
        "x": np.asarray(columns).tolist(),
        "z": drawable(values),
        "zmin": 0,
        "zmax": 1,
        "colorscale": [[0, style.faded(colour, 0.03)], [1, colour]],
        "colorbar": {"thickness": 10, "outlinewidth": 0, "title": {"text": for_plotly(value_title)}},
        "hoverongaps": False,
        "hovertemplate": f"%{{y}}<br>{x_title} %{{x}}<br>{value_title} %{{z:.3f}}<extra></extra>",
    }
    frame.setdefault("height", _height(len(names), 21, False))
    return style.figure([trace], xaxis=style.axis(x_title, showgrid=False), **_rows(names), **frame)


def _nothing_to_draw(frame: Spec) -> Figure:
    empty: Spec = {"height": 200, "annotations": [style.middle_note(tr("Nothing to draw"))]}
    return style.figure([], xaxis={"visible": False}, yaxis={"visible": False}, **(empty | frame))


def _rows(names: Sequence[str]) -> Spec:
    return {
        "yaxis": style.name_axis(names, range=[len(names) - 0.5, -0.5], ticklabelstandoff=4),
        "margin": {"l": style.text_width(names) + 18, "r": 36},
    }


def _height(rows: int, row_height: int, has_legend: bool) -> int:
    return max(200, 96 + rows * row_height + 30 * has_legend)
