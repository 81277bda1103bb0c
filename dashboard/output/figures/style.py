"""The colours and the frame that every figure shares."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dashboard.output.text import for_plotly
from metrics.core.unique_names import LONGEST_NAME, shortened
from metrics.project.draft import Draft

Spec = dict[str, Any]
Figure = dict[str, Any]
"""Plotly's `data` and `layout`, which `go.Figure` and `plotly.io.show` take.

Making a `go.Figure` would be half the work of a slider's step, so only the tests validate with it.
"""

# Mid-tones from colour-blind-safe palettes, so that one set serves light and dark pages.
TP, FP, FN, TN = "#009e73", "#d55e00", "#a569d6", "#7f96ad"
OUTCOME_COLOURS = {"tp": TP, "fp": FP, "fn": FN, "tn": TN}
MIXED_UP = "#e0a100"
RAW = "#d9679b"
NEUTRAL = "#8a929e"
GRID = "rgba(138,146,158,0.2)"
_MODEL_COLOURS = (
    "#2f7fd6", "#e69f00", "#cc6699", "#33b5c9", "#8c9a2b",
    "#7a6fe0", "#b0734a", "#ee6677", "#44aa99", "#8a929e",
)  # fmt: skip
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "star", "cross")
_PATTERNS = ("", "/", ".", "x", "\\", "-", "|", "+")
_LEGEND_PLACES: dict[str | None, Spec] = {
    None: {"orientation": "h", "x": 0, "y": 0, "yref": "container", "tracegroupgap": 0},
    "left": {"x": 0.03, "y": 0.03, "xanchor": "left", "tracegroupgap": 0},
    "right": {"x": 0.97, "y": 0.03, "xanchor": "right", "tracegroupgap": 0},
    "top right": {"x": 0.97, "y": 0.97, "xanchor": "right", "yanchor": "top", "tracegroupgap": 0},
    "beside": {"x": 1.01, "y": 1, "xanchor": "left", "yanchor": "top", "tracegroupgap": 0},
}
SETTLED_TICKS: Spec = {"type": "linear", "tickangle": 0, "ticklabeloverflow": "allow"}
"""For axes whose labels are known to fit. Plotly would otherwise measure each one on every redraw."""


model_colours: ContextVar[Sequence[str]] = ContextVar("model_colours", default=())
"""Of the models that are being drawn, in their order."""


def usual_colour(index: int) -> str:
    """Also for lines that are no models, such as classes."""
    return _MODEL_COLOURS[index % len(_MODEL_COLOURS)]


def model_colour(index: int) -> str:
    own = model_colours.get()
    return own[index] if index < len(own) else usual_colour(index)


def colours_of(draft: Draft[Any]) -> dict[str, str]:
    """Each scored model's own colour, or the usual one of its place."""
    models, own = draft.scored.result.models if draft.scored.result else (), draft.colours
    return {name: own.get(name) or usual_colour(index) for index, name in enumerate(models)}


@contextmanager
def coloured(draft: Draft[Any] | None, models: Sequence[str] = ()) -> Iterator[None]:
    """Around the drawing of these of its models, or of all."""
    colours = colours_of(draft) if draft else {}
    before = model_colours.set([colours[name] for name in models or colours])
    try:
        yield
    finally:
        model_colours.reset(before)


def model_dash(index: int) -> str:
    return _DASHES[index % len(_DASHES)]


def model_symbol(index: int) -> str:
    return _SYMBOLS[index % len(_SYMBOLS)]


def model_pattern(index: int) -> str:
    return _PATTERNS[index % len(_PATTERNS)]


def faded(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def drawable(values: ArrayLike) -> NDArray[np.float32]:
    """Single precision is finer than any screen, and halves what is sent."""
    return np.asarray(values, dtype=np.float32)


def axis(title: str = "", **settings: Any) -> Spec:
    return {
        "title": {"text": for_plotly(title), "standoff": 6, "font": {"size": 12.5}},
        "gridcolor": GRID,
        "zeroline": False,
        **settings,
    }


def share_axis(title: str, **settings: Any) -> Spec:
    """From 0 to 1, with room for a marker on the edge."""
    return axis(title, **{"range": [-0.02, 1.03], "dtick": 0.2, **SETTLED_TICKS, **settings})


def short_names(names: Iterable[str], longest: int = LONGEST_NAME) -> list[str]:
    """For an axis or a legend, in their order."""
    listed = list(names)
    return list(map(shortened(listed, longest).__getitem__, listed))


def name_axis(names: Iterable[str], title: str = "", longest: int = LONGEST_NAME, **settings: Any) -> Spec:
    """Names at 0, 1, 2 and so on. Plotly never sees them as data, so `1` and `01` stay apart."""
    ticks = [for_plotly(name) for name in short_names(names, longest)]
    positions = list(range(len(ticks)))
    return axis(title, tickvals=positions, ticktext=ticks, showgrid=False, fixedrange=True, **settings)


def text_width(names: Iterable[str], font_size: float = 12, longest: int = LONGEST_NAME) -> int:
    """About how many pixels the widest name takes. Plotly's own measuring draws a figure twice."""
    widths = (sum(0.53 if ord(c) < 0x2E80 else 1.0 for c in name) for name in short_names(names, longest))
    return round(max(widths, default=0) * font_size)


def figure(
    traces: Iterable[Spec],
    *,
    title: str = "",
    subtitle: str = "",
    height: int = 360,
    margin: Mapping[str, int] | None = None,
    legend: bool = False,
    legend_corner: Literal["left", "right", "top right", "beside"] | None = None,
    **layout: Any,
) -> Figure:
    """A figure on a clear background. The titles are plain text; a legend is below, or in a corner."""
    lines = [f"<b>{for_plotly(title)}</b>"] * bool(title)
    lines += [f'<span style="font-size:12px;color:{NEUTRAL}">{for_plotly(subtitle)}</span>'] * bool(subtitle)
    # Plotly hangs one line from its top, and two from the first's baseline.
    top, top_pad = 12 + 18 * len(lines), 17 if len(lines) > 1 else 6
    if legend and "xaxis" in layout and legend_corner is None:
        layout["xaxis"] = {"automargin": True, **layout["xaxis"]}
    frame = {
        "template": {},
        "height": height,
        "margin": {"l": 52, "r": 12, "t": top, "b": 44, **(margin or {})},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "font": {"size": 12},
        "title": {
            "text": "<br>".join(lines),
            "font": {"size": 14},
            **{"x": 0, "xanchor": "left", "y": 1, "yanchor": "top", "pad": {"t": top_pad, "l": 2}},
        },
        "showlegend": legend,
        "legend": {"bgcolor": "rgba(0,0,0,0)", "yanchor": "bottom", **_LEGEND_PLACES[legend_corner]},
        "hovermode": "closest",
        "hoverlabel": {"namelength": -1},
    }
    return {"data": list(traces), "layout": frame | layout}


def middle_note(text: str) -> Spec:
    """An annotation that says why a figure is empty."""
    place = {"xref": "paper", "yref": "paper", "x": 0.5, "y": 0.5}
    return {"text": for_plotly(text), "showarrow": False, "font": {"color": NEUTRAL, "size": 13}, **place}
