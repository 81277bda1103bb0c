"""Confusion matrices as heatmaps."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from dashboard.i18n.language import tr
from dashboard.output.figures import style
from dashboard.output.figures.style import Figure, Spec, drawable, faded
from metrics.core.arrays import Floats, Ints
from metrics.core.confusion import ConfusionMatrix, Normalise
from metrics.core.curves import Counts
from metrics.core.unique_names import unlike_any

MOST_LABELLED = 27
"""25 classes, "other" and background. Past that a number does not fit in a cell, and hovering shows it."""
_OUTCOMES = (style.TP, style.FP, style.FN, style.MIXED_UP, style.TN)
_HIT, _FALSE, _MISS, _MIX_UP, _REJECTED = range(len(_OUTCOMES))


class Cell(NamedTuple):
    """A cell of the figure. That of the other classes sums several of the matrix's rows or columns."""

    rows: Sequence[int]
    columns: Sequence[int]


def matrix_labels(matrix: ConfusionMatrix) -> list[str]:
    """The classes, then background in the current language and unlike any of them."""
    background = [unlike_any(tr("background"), matrix.classes)] if matrix.has_background else []
    return [*matrix.classes, *background]


def matrix_figure(
    matrix: ConfusionMatrix,
    shown: Ints,
    *,
    normalise: Normalise = "counts",
    hide_diagonal: bool = False,
    peak: float | None = None,
    **frame: Any,
) -> Figure:
    """The rows and columns `shown`, coloured by outcome. `peak` is the value of the deepest colour.

    The other classes share one row and one column, so that each row and column still adds up.
    """
    folded, rest = _fold(matrix, shown)
    values = folded.view(np.arange(folded.size), normalise)
    outcome = np.where(np.eye(folded.size, dtype=bool), _HIT, _MIX_UP)
    if matrix.has_background:
        outcome[-1, :], outcome[:, -1] = _FALSE, _MISS
    if hide_diagonal:
        np.fill_diagonal(values, np.nan)
    trace = _outcome_cells(values, outcome, peak, rest)
    pattern = "{:,.0f}" if normalise == "counts" else "{:.0%}"
    frame.setdefault("title", tr("Confusion matrix"))
    return _grid(trace, values, pattern, matrix_labels(folded), frame)


def difference_figure(difference: ConfusionMatrix, shown: Ints, **frame: Any) -> Figure:
    """One matrix minus another. More hits or fewer errors are in the colour of a hit."""
    folded, rest = _fold(difference, shown)
    values = folded.view(np.arange(folded.size))
    is_better = (values > 0) == np.eye(folded.size, dtype=bool)
    trace = _outcome_cells(np.abs(values), np.where(is_better, _HIT, _FALSE), None, rest)
    return _grid(trace, values, "{:+,.0f}", matrix_labels(folded), frame)


def counts_figure(counts: Counts, names: Sequence[str], **frame: Any) -> Figure:
    """The 2×2 table, with the positive class first."""
    values = np.array([[counts.tp, counts.fn], [counts.fp, math.nan if counts.tn is None else counts.tn]])
    trace = _outcome_cells(values, np.array([[_HIT, _MISS], [_FALSE, _REJECTED]]), np.nanmax(values))
    trace["text"] = [
        [f"{name}<br><b>{value:,.0f}</b>" if value >= 0 else "" for name, value in zip(*row, strict=True)]
        for row in zip((("TP", "FN"), ("FP", "TN")), values, strict=True)
    ]
    trace["textfont"] = {"size": 17}
    frame.setdefault("title", tr("Confusion matrix"))
    return _grid(trace, values, "{:,.0f}", names, frame)


def counts_rows_figure(counts: Mapping[str, Counts], **frame: Any) -> Figure:
    """Several 2×2 tables, each as a row under its name."""
    values = np.array([[each.tp, each.fn, each.fp, each.tn] for each in counts.values()], dtype=float)
    trace = _outcome_cells(values, np.tile([_HIT, _MISS, _FALSE, _REJECTED], (len(values), 1)), None) | {
        "type": "heatmap",
        "showscale": False,
        "text": [[f"{value:,.0f}" for value in row] for row in values],
        "texttemplate": "%{text}",
        "textfont": {"size": 12},
        "hovertemplate": "%{y}<br>%{x}: %{text}<extra></extra>",
    }
    return style.figure(
        [trace],
        xaxis=style.name_axis(("TP", "FN", "FP", "TN"), range=[-0.5, 3.5], ticks=""),
        yaxis=style.name_axis(counts, range=[len(values) - 0.5, -0.5], ticks="", ticklabelstandoff=3),
        margin={"l": style.text_width(counts) + 16, "b": 30},
        **frame,
    )


def cell_at(matrix: ConfusionMatrix, shown: Ints, place: Sequence[int]) -> Cell:
    """The matrix's rows and columns at a place in its figure."""
    groups = [[index] for index in shown.tolist()]
    if others := np.setdiff1d(np.arange(matrix.size), shown).tolist():
        groups.insert(len(shown) - matrix.has_background, others)
    return Cell(groups[place[0]], groups[place[1]])


def others_label(count: int, classes: Sequence[str]) -> str:
    return unlike_any(tr("other ({count:,})", count=count), classes)


def _fold(matrix: ConfusionMatrix, shown: Ints) -> tuple[ConfusionMatrix, int | None]:
    """The classes `shown`, then any others as one, and that one's position."""
    names = [matrix.classes[index] for index in shown[: len(shown) - matrix.has_background]]
    hidden, rest = len(matrix.classes) - len(names), len(names)
    position = np.full(matrix.size, rest)
    position[shown] = np.arange(len(shown))
    if hidden:
        names.append(others_label(hidden, matrix.classes))
    if matrix.has_background:
        position[-1] = len(names)
    cells = position[matrix.rows], position[matrix.columns], matrix.values
    return ConfusionMatrix(tuple(names), matrix.has_background, *cells), rest if hidden else None


def _outcome_cells(values: Floats, outcome: Ints, peak: float | None, rest: int | None = None) -> Spec:
    """Each outcome has a band of the colour scale. The root keeps a few errors visible beside many hits."""
    if rest is not None:
        # Among the other classes, hits and mix-ups are one number.
        outcome[rest, rest] = _REJECTED
    peak = peak or float(np.nan_to_num(values)[outcome != _REJECTED].max(initial=0)) or 1
    depth = np.where(values > 0, 0.12 + 0.86 * np.sqrt(np.minimum(values / peak, 1)), 0.01)
    scale = [
        [(band + end) / len(_OUTCOMES), faded(colour, 0.02 + 0.78 * end)]
        for band, colour in enumerate(_OUTCOMES)
        for end in (0, 1)
    ]
    z = np.where(np.isnan(values), np.nan, outcome + depth)
    return {"z": drawable(z), "zmin": 0, "zmax": len(_OUTCOMES), "colorscale": scale}


def _grid(trace: Spec, values: Floats, pattern: str, names: Sequence[str], frame: Spec) -> Figure:
    size = len(names)
    font = 12 if size <= 9 else 11 if size <= 17 else 10 if size <= MOST_LABELLED else 9
    amount = "%{customdata:.1%}" if "%" in pattern else "%{customdata:,.0f}"
    cells: Spec = {
        "type": "heatmap",
        "customdata": drawable(values) if np.nanmax(values, initial=0) < 2**24 else values,
        "showscale": False,
        "hoverongaps": False,
        "hovertemplate": f"{tr('Truth')}: %{{y}}<br>{tr('Predicted')}: %{{x}}<br>{amount}<extra></extra>",
    }
    if size <= MOST_LABELLED:
        text = [[_short(value, pattern, size) for value in row] for row in values.tolist()]
        cells |= {"text": text, "texttemplate": "%{text}", "textfont": {"size": font}}
    width = style.text_width(names, font)
    angle = 0 if size * width < 200 else -40 if size <= MOST_LABELLED else -90
    below = 14 + round(width * abs(math.sin(math.radians(angle))))
    lines = {"tickvals": [edge + 0.5 for edge in range(size - 1)], "showgrid": True, "gridcolor": style.GRID}
    shared = {
        **style.SETTLED_TICKS,
        "tickfont": {"size": font},
        "minor": lines,
        "ticks": "",
        "ticklabelstandoff": 3,
    }
    return style.figure(
        [cells | trace],
        xaxis=style.name_axis(names, tr("Predicted"), range=[-0.5, size - 0.5], **shared)
        | {"tickangle": angle},
        yaxis=style.name_axis(names, tr("Truth"), range=[size - 0.5, -0.5], **shared),
        margin={"l": width + 32, "b": below + 26},
        **frame,
    )


def _short(value: float, pattern: str, size: int) -> str:
    if not abs(value) > 0:
        return ""
    if size > 6 and abs(value) >= 10_000:
        return pattern.format(value / 1000) + "k"
    return pattern.format(value) if size <= 6 else pattern.format(value).replace(",", "")
