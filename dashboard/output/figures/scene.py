"""Boxes on a photo, or on a blank canvas where there is none."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dashboard.output.figures import style
from dashboard.output.figures.style import Figure, Spec
from dashboard.output.photos import Photo
from dashboard.output.text import for_plotly
from metrics.core.arrays import Floats

MOST_TAGS = 30


@dataclass(frozen=True)
class Layer:
    """Boxes that share a look and a legend entry. All text is plain."""

    name: str
    corners: Floats
    colour: str
    dash: str = "solid"
    width: float = 2
    tags: Sequence[str] = ()
    """A short text for each box, drawn at its corner where there are few."""
    hover: Sequence[str] = ()
    """A longer text for each box; it may hold line breaks."""


def scene_figure(
    layers: Sequence[Layer],
    size: Sequence[float],
    photo: Photo | None = None,
    **frame: Any,
) -> Figure:
    """`size` is the image's width and height in the boxes' units, NaN where unknown."""
    width, height = canvas_size(size, [layer.corners for layer in layers], photo)
    drawn = [layer for layer in layers if len(layer.corners)]
    traces = [_outlines(layer) for layer in drawn]
    tagged = sum(len(layer.tags) for layer in drawn) <= MOST_TAGS
    place = {"xref": "x", "yref": "y", "layer": "below"}
    if photo is None:
        canvas = {"type": "rect", "x0": 0, "y0": 0, "x1": width, "y1": height, "line": {"width": 0}}
        frame["shapes"] = [canvas | place | {"fillcolor": style.faded(style.NEUTRAL, 0.13)}]
    else:
        picture = {"source": photo.data_url(), "x": 0, "y": 0, "sizex": width, "sizey": height}
        frame["images"] = [picture | place | {"sizing": "stretch"}]
    hidden = {"visible": False, "constrain": "domain"}
    frame.setdefault("legend", True)
    return style.figure(
        traces,
        xaxis={"range": [0, width], **hidden},
        yaxis={"range": [height, 0], "scaleanchor": "x", **hidden},
        annotations=[tag for layer in drawn for tag in _tags(layer)] if tagged else [],
        margin={"l": 2, "r": 2, "b": 30 if frame["legend"] else 2},
        **frame,
    )


def canvas_size(size: Sequence[float], boxes: Sequence[Floats], photo: Photo | None) -> tuple[float, float]:
    """The stated size, else the photo's, else enough to hold the boxes."""
    if photo and photo.size == tuple(size)[::-1]:
        # The file states the size as stored, before EXIF turned the photo upright.
        return photo.size
    if np.isfinite(size).all():
        return float(size[0]), float(size[1])
    corners = np.concatenate([np.zeros((1, 4)), *boxes])
    reach = corners[:, 2].max(), corners[:, 3].max()
    if max(reach) <= 1.5:
        return 1.0, 1.0
    return (reach[0] * 1.05, reach[1] * 1.05) if photo is None else photo.size


def _outlines(layer: Layer) -> Spec:
    gap = np.full((len(layer.corners), 1), np.nan)
    # The middles of the sides are points too, because hovering finds only points.
    left, top, right, bottom = layer.corners.T
    middle, centre = (top + bottom) / 2, (left + right) / 2
    x = np.column_stack([left, centre, right, right, right, centre, left, left, left, gap])
    y = np.column_stack([top, top, top, middle, bottom, bottom, bottom, middle, top, gap])
    texts = [for_plotly(text).replace("\n", "<br>") for text in layer.hover or layer.tags]
    return {
        "type": "scatter",
        "mode": "lines",
        "name": for_plotly(layer.name),
        "x": style.drawable(x.ravel()),
        "y": style.drawable(y.ravel()),
        "line": {"color": layer.colour, "width": layer.width, "dash": layer.dash},
        "text": [text for text in texts for _ in range(x.shape[1])],
        "hoverinfo": "text",
    }


def _tags(layer: Layer) -> list[Spec]:
    look = {"showarrow": False, "bgcolor": layer.colour, "font": {"color": "white", "size": 10}}
    # The truth's tags hang under their boxes, clear of those of the detections that match them.
    edge, anchor = (3, "top") if layer.dash == "dot" else (1, "bottom")
    corner = {"xanchor": "left", "yanchor": anchor, "borderpad": 0, "opacity": 0.9}
    return [
        {"text": for_plotly(tag, 28), "x": float(box[0]), "y": float(box[edge]), **look, **corner}
        for tag, box in zip(layer.tags, layer.corners, strict=False)
        if tag
    ]
