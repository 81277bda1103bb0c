"""PR, ROC, FROC and threshold curves, for one model or several."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from dashboard.i18n.language import tr
from dashboard.output.figures import style
from dashboard.output.figures.style import NEUTRAL, Figure, Spec, drawable, share_axis
from dashboard.output.text import for_plotly
from metrics.core.curves import Curve, Sweep
from metrics.core.unique_names import shortened

ISO_F1_LEVELS = (0.2, 0.4, 0.6, 0.8)
LONGEST_ENTRY = 56
"""Of a legend, where a name may have a number after it."""


@dataclass(frozen=True)
class Line:
    """One curve. `name` is plain text, and `index` picks the model's colour, dash and marker."""

    name: str
    curve: Curve
    index: int = 0
    point: tuple[float, float] | None = None
    """The operating point."""
    shaded: bool = False
    steps: bool = False
    """Hold each height back to the point before it, as AP's area does."""
    faint: bool = False
    """Thin, and in a colour of its own, since it runs along a stronger line."""
    colour: str | None = None
    dash: str | None = None
    shape: str = "linear"
    """How Plotly joins the points of a line without `steps`."""


def curves_figure(
    lines: Sequence[Line],
    x_axis: Spec,
    y_axis: Spec,
    *,
    guides: Sequence[Spec] = (),
    score_name: str | None = None,
    empty_note: str | None = None,
    **frame: Any,
) -> Figure:
    """Lines over guides. `frame` goes to `style.figure`: title, subtitle, height, legend and layout."""
    hover = f"{x_axis['title']['text']} %{{x:.3f}}<br>{y_axis['title']['text']} %{{y:.3f}}"
    short = shortened((line.name for line in lines), LONGEST_ENTRY)
    traces = [*guides, *(_trace(line, hover, score_name or tr("Score"), short[line.name]) for line in lines)]
    traces += [_marker(line, hover) for line in lines if line.point is not None]
    if not any(np.isfinite(line.curve.thinned.x + line.curve.thinned.y).any() for line in lines):
        frame["annotations"] = [style.middle_note(empty_note or tr("Nothing to draw"))]
    frame.setdefault("legend", len(lines) > 1)
    return style.figure(traces, xaxis=x_axis, yaxis=y_axis, **frame)


def pr_figure(lines: Sequence[Line], *, baseline: float | None = None, **frame: Any) -> Figure:
    """Precision against recall. `baseline` is the precision of guessing."""
    guides = [dict(_iso_f1_lines())]
    if baseline is not None:
        guides.append(_guide([0, 0.15, 1], [baseline] * 3, tr("chance"), "top right"))
    frame = {"title": tr("Precision–recall"), "legend_corner": _free_corner(lines), **frame}
    # The F1 labels stand beyond a recall of 1, where no curve reaches.
    recall = share_axis(tr("Recall"), range=[-0.02, 1.16])
    return curves_figure(lines, recall, share_axis(tr("Precision")), guides=guides, **frame)


def roc_figure(lines: Sequence[Line], **frame: Any) -> Figure:
    chance = _guide([0, 0.6, 1], [0, 0.6, 1], tr("chance"), "bottom right")
    frame = {"title": tr("ROC"), "legend_corner": "right", **frame}
    frame.setdefault("empty_note", tr("ROC needs both positives and negatives"))
    x_axis, y_axis = share_axis(tr("False positive rate")), share_axis(tr("True positive rate"))
    return curves_figure(lines, x_axis, y_axis, guides=[chance], **frame)


def froc_figure(lines: Sequence[Line], **frame: Any) -> Figure:
    """Over the rates that the summary averages, widened to hold the operating points."""
    rates = [line.point[0] for line in lines if line.point is not None and line.point[0] > 8]
    x_axis = style.axis(tr("False positives per image"), rangemode="tozero")
    if any(line.curve.x[-1] > 8 for line in lines if len(line.curve.x)):
        reach = max(rates, default=8) * 1.05
        x_axis["range"] = [-0.02 * reach, reach]
        lines = [replace(line, curve=line.curve.up_to(reach)) for line in lines]
    frame = {"title": tr("FROC"), "legend_corner": "right", **frame}
    return curves_figure(lines, x_axis, share_axis(tr("Recall")), **frame)


def miss_rate_figure(lines: Sequence[Line], **frame: Any) -> Figure:
    """On the log axes of pedestrian benchmarks, with the rates that the summary averages shaded."""
    on_axes = [replace(line, curve=_within_log_axes(line.curve), shape="hv") for line in lines]
    lowest = min((line.curve.y.min(initial=1) for line in on_axes), default=1)
    ticks = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1]
    x_axis = style.axis(tr("False positives per image"), type="log", range=[-3, 1], dtick=1)
    bottom = math.log10(min(float(lowest), 0.1)) - 0.1
    y_axis = style.axis(tr("Miss rate"), type="log", range=[bottom, 0.03], tickvals=ticks)
    averaged = {"type": "rect", "x0": 0.01, "x1": 1, "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    shapes = [averaged | {"fillcolor": style.faded(NEUTRAL, 0.1), "line": {"width": 0}}]
    frame = {"title": tr("Miss rate"), "legend": True, "legend_corner": "left", **frame}
    return curves_figure(on_axes, x_axis, y_axis, shapes=shapes, **frame)


def _within_log_axes(curve: Curve) -> Curve:
    """Thinned evenly along a log axis. That has no 0, so such points go to its edge."""
    at = np.unique(np.searchsorted(curve.x, np.geomspace(1e-3, 10, 401), side="right") - 1)
    at = at[at >= 0]
    return Curve(np.maximum(curve.x[at], 1e-3), np.maximum(curve.y[at], 1e-3), curve.scores[at])


def threshold_figure(
    sweep: Sweep, threshold: float, *, advised: float = math.nan, x_title: str | None = None, **frame: Any
) -> Figure:
    """Precision, recall and F1 against the threshold, with the current one and any advised one marked."""
    counts, curves = sweep.at(threshold), sweep.threshold_curves
    lines = [
        Line(tr("Precision"), curves["precision"], 1, (threshold, counts.precision), colour=style.FP),
        Line(tr("Recall"), curves["recall"], 2, (threshold, counts.recall), colour=style.FN),
        Line(tr("F1"), curves["f1"], 0, (threshold, counts.f1), colour=style.TP),
    ]
    frame.setdefault("title", tr("Precision, recall and F1"))
    x_axis = style.axis(x_title or tr("Confidence threshold"))
    shapes = [upright(threshold)]
    if not math.isnan(advised):
        label = {
            "text": tr("advised"),
            "textposition": "start",
            "textangle": 0,
            "xanchor": "left",
            "yanchor": "bottom",
        }
        shapes.append(
            upright(advised) | {"line": {"color": style.usual_colour(0), "width": 1.5}, "label": label}
        )
    # A value holds down to the next lower score.
    held = [replace(line, shape="hv") for line in lines]
    return curves_figure(held, x_axis, share_axis(tr("Value")), shapes=shapes, **frame)


def series_figure(
    series: Mapping[str, tuple[Any, Any]],
    x_title: str,
    y_title: str,
    *,
    marked: float | None = None,
    first_index: int = 0,
    **frame: Any,
) -> Figure:
    """A short line of (x, y) points for each model, with y from 0 to 1 and one x marked."""
    short = shortened(series)
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": for_plotly(short[name]),
            "x": drawable(x),
            "y": drawable(y),
            "line": {"color": style.model_colour(index), "dash": style.model_dash(index - first_index)},
            "marker": {"symbol": style.model_symbol(index), "size": 6},
            "hovertemplate": f"{for_plotly(x_title)} %{{x:.3~g}}<br>{for_plotly(y_title)} %{{y:.3f}}",
        }
        for index, (name, (x, y)) in enumerate(series.items(), start=first_index)
    ]
    frame.setdefault("legend", len(traces) > 1)
    shapes = [] if marked is None else [upright(marked)]
    return style.figure(traces, xaxis=style.axis(x_title), yaxis=share_axis(y_title), shapes=shapes, **frame)


def upright(x: float) -> Spec:
    """A shape that marks one x over the whole height."""
    line = {"color": NEUTRAL, "width": 1, "dash": "dot"}
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": line}


def _free_corner(lines: Sequence[Line]) -> str | None:
    """Strong PR curves leave the bottom left free, and weak ones the top right. With both, it is neither."""
    curves, legend_height = [line.curve.thinned for line in lines], 0.06 + 0.075 * len(lines)
    if not any(((curve.x < 0.55) & (curve.y < legend_height)).any() for curve in curves):
        return "left"
    if not any(((curve.x > 0.4) & (curve.y > 1 - legend_height)).any() for curve in curves):
        return "top right"
    return None


def _trace(line: Line, hover: str, score_name: str, name: str) -> Spec:
    curve, colour = line.curve.thinned, line.colour or style.model_colour(line.index)
    x, y, scores = curve.x, curve.y, curve.scores
    if line.steps and len(x):
        x, y, scores = np.append(0, x), np.append(y[0], y), np.append(scores[0], scores)
    trace = {
        "type": "scatter",
        "mode": "lines" if len(x) != 1 else "markers",
        "name": for_plotly(name),
        "legendgroup": for_plotly(line.name),
        "x": drawable(x),
        "y": drawable(y),
        "line": {
            "color": style.RAW if line.faint else colour,
            "width": 1.2 if line.faint else 2.2,
            "dash": line.dash or style.model_dash(line.index),
            "shape": "vh" if line.steps else line.shape,
        },
        "hovertemplate": hover,
    }
    if np.isfinite(scores).any():
        trace["customdata"] = drawable(scores)
        trace["hovertemplate"] = f"{hover}<br>{for_plotly(score_name)} %{{customdata:.4~g}}"
    if line.shaded:
        trace |= {"fill": "tozeroy", "fillcolor": style.faded(colour, 0.13)}
    return trace


def _marker(line: Line, hover: str) -> Spec:
    x, y = line.point or (np.nan, np.nan)
    colour = line.colour or style.model_colour(line.index)
    outline = {"color": "white", "width": 1.5}
    return {
        "type": "scatter",
        "mode": "markers",
        "name": tr("Operating point"),
        "legendgroup": for_plotly(line.name),
        "showlegend": False,
        "x": [x],
        "y": [y],
        "marker": {"color": colour, "size": 12, "symbol": style.model_symbol(line.index), "line": outline},
        "hovertemplate": hover,
    }


def _guide(x: Any, y: Any, text: str | list[str], position: str) -> Spec:
    """A faint line. A single text labels its second point."""
    return {
        "type": "scatter",
        "mode": "lines+text",
        "x": x,
        "y": y,
        "text": ["", text, ""] if isinstance(text, str) else text,
        "textposition": position,
        "textfont": {"color": NEUTRAL, "size": 10},
        "line": {"color": style.faded(NEUTRAL, 0.55), "width": 1, "dash": "dot"},
        "hoverinfo": "skip",
        "showlegend": False,
    }


@cache
def _iso_f1_lines() -> Spec:
    """Give a figure a copy: Plotly takes keys out of the traces that it validates."""
    x: list[float | None] = []
    y: list[float | None] = []
    text: list[str] = []
    for f1 in ISO_F1_LEVELS:
        # Where the two add up to 2/F1, their reciprocals trace the line evenly at both ends.
        inverse = 1 + (2 / f1 - 2) * (1 + np.cos(np.linspace(0, np.pi, 15))) / 2
        x += [*(1 / inverse).round(4).tolist(), None]
        y += [*(1 / (2 / f1 - inverse)).round(4).tolist(), None]
        text += [""] * (len(inverse) - 1) + [f"  F1 {f1}", ""]
    # Without ids, Plotly loses the labels after a gap when it redraws.
    return _guide(x, y, text, "middle right") | {"ids": list(map(str, range(len(x))))}
