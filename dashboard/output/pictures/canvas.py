"""An image with shapes on it, whole or cropped to a card."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from dashboard.i18n.language import tr
from dashboard.output.photos import Photo, crop_url
from dashboard.state.view import View
from metrics.core.arrays import Floats
from metrics.detection.dataset import Dataset
from metrics.detection.geometry.measure import Drawing

CROP_ASPECT = 4 / 3
CROP_MARGIN = 1.6
UNKNOWN_SIZE = (640.0, 480.0)
_DRAWN = ("path", "joints", "colour", "is_truth", "corners", "tag", "hover")

Shape = dict[str, Any]
"""As `frontend/shapes.js` draws it."""


class Look(NamedTuple):
    group: str
    """The viewer's switch that hides it."""
    colour: str
    is_truth: bool
    """The truth is dotted, and detections are solid."""


@dataclass(frozen=True, eq=False)
class Canvas:
    name: str
    photo: Photo | None
    size: tuple[float, float]
    scale: Floats
    """From the boxes' units to those of `size`."""

    @classmethod
    def of(cls, view: View, name: str) -> Canvas:
        return cls.of_image(view.cache.project.models[view.model], name, view.cache.photo(name))

    @classmethod
    def of_image(cls, dataset: Dataset, name: str, photo: Photo | None) -> Canvas:
        if not dataset.in_pixels:
            size = photo.size if photo else UNKNOWN_SIZE
            return cls(name, photo, size, np.array(size))
        image = dataset.images.index(name)
        boxes = [side.corners[side.image == image] for side in (dataset.objects, dataset.predictions)]
        return cls(name, photo, _size(dataset.extent(image), boxes, photo), np.ones(2))

    def shape(
        self, id: str, corners: Any, look: Look, outline: Drawing | None = None, /, **texts: object
    ) -> Shape:
        """`texts` has its class's `name`, a `title`, a `reason` and its `partner`'s id."""
        x1, y1, x2, y2 = box = (np.reshape(corners, (2, 2)) * self.scale).round(2).ravel().tolist()
        path, joints = f"M{x1} {y1}H{x2}V{y2}H{x1}Z", []
        if outline and outline.rings:
            path = "".join(f"{self._line(ring)}Z" for ring in outline.rings if len(ring))
        if outline and outline.points is not None:
            is_there = ~np.isnan(outline.points[:, 0])
            bones = ([*bone] for bone in outline.skeleton if is_there[[*bone]].all())
            path = "".join(self._line(outline.points[bone]) for bone in bones)
            places = (outline.points * self.scale).round(2).tolist()
            joints = [[*places[at], _joint_title(outline, at)] for at in np.flatnonzero(is_there).tolist()]
        return {"id": id, "corners": box, "path": path, "joints": joints, **look._asdict(), **texts}

    def card(self, shapes: Sequence[Shape], *, whole: bool = False, **texts: object) -> dict[str, Any]:
        """Its id, title, reason and colour are the first shape's, unless `texts` gives others."""
        window = _window([[0, 0, *self.size]] if whole else [each["corners"] for each in shapes], self.size)
        return {
            **{key: each.get(key) for each in shapes[:1] for key in ("id", "title", "reason", "colour")},
            "image": self.name,
            "window": window,
            "size": self.size,
            "photo": self.photo and crop_url(self.photo, window, self.size),
            "shapes": [{key: each[key] for key in _DRAWN if key in each} for each in shapes[::-1]],
            **texts,
        }

    def _line(self, points: Floats) -> str:
        return "M" + "L".join(f"{x:g} {y:g}" for x, y in (points * self.scale).round(2).tolist())


def _size(size: Sequence[float], boxes: Sequence[Floats], photo: Photo | None) -> tuple[float, float]:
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


def _joint_title(outline: Drawing, at: int) -> str:
    name = outline.names[at]
    if outline.distances is None or outline.similarities is None or np.isnan(outline.distances[at]):
        return name
    facts = {"distance": outline.distances[at], "similarity": outline.similarities[at]}
    return tr("{name}: {distance:.3g} away, similarity {similarity:.2f}", name=name, **facts)


def _window(boxes: Sequence[Sequence[float]], size: tuple[float, float]) -> tuple[float, ...]:
    """The left, top, width and height of a view around the boxes, inside the image as far as it fits."""
    points = np.reshape(boxes, (-1, 2))
    low, high = points.min(axis=0), points.max(axis=0)
    across, down = high - low
    whole = max(size[0], size[1] * CROP_ASPECT)
    needed = max(across, down * CROP_ASPECT)
    width = max(min(needed * CROP_MARGIN, whole), needed, whole / 50 if needed < 1 else 48)
    window = np.array([width, width / CROP_ASPECT])
    slack = np.array(size) - window
    corner = np.where(slack > 0, np.clip((low + high - window) / 2, 0, np.maximum(slack, 0)), slack / 2)
    return *np.clip(corner, high - window, low).tolist(), *window.tolist()
