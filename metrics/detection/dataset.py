"""What the detection engine scores: both sides as columns, on shared images and classes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from metrics.core.arrays import Flags, Floats, Ints, Values
from metrics.detection.geometry.shapes import Shapes
from metrics.detection.origin import Origin
from metrics.messages import Notice

ALL_CLASSES = -1
"""The label of a region that is ignored for every class, such as KITTI's DontCare."""


@dataclass(frozen=True, eq=False)
class Boxes:
    """Boxes in file order, with files in name order."""

    image: Ints
    """Index into `Dataset.images`."""
    label: Ints
    """Index into `Dataset.classes`."""
    corners: Floats
    """Shape (n, 4): x1, y1, x2, y2."""
    box_area: Floats
    """Width times height as the file gave them, and 0 for an inverted box.

    It is kept because (x + w) - x need not equal w, and the last bit decides an IoU that sits
    exactly on a threshold.
    """
    shapes: Shapes = field(default_factory=Shapes, kw_only=True)
    fields: Mapping[str, Values] = field(default_factory=dict, kw_only=True)
    """What else the file says of each box, such as `occluded`. `id` is the annotation's own id."""
    origin: Origin = field(default_factory=Origin, kw_only=True)

    def __len__(self) -> int:
        return len(self.image)

    @property
    def format(self) -> str:
        return self.origin.format


@dataclass(frozen=True, eq=False)
class Objects(Boxes):
    """The ground truth. A label may be `ALL_CLASSES`."""

    area: Floats
    """Decides the size band: COCO's `area` where the file has one, else `box_area`."""
    crowd: Flags
    difficult: Flags
    states_area: Flags | None = field(default=None, kw_only=True)
    """Where `area` is the file's own. Elsewhere, a geometry puts its shape's area in its place."""


@dataclass(frozen=True, eq=False)
class Detections(Boxes):
    """One model's detections."""

    score: Floats
    """Finite numbers; all 1 where the file has no scores."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """The truth and one model's detections, joined."""

    images: tuple[str, ...]
    """Unique display names, in COCO's tie order: by numeric id, else by name."""
    image_sizes: Floats
    """Shape (images, 2): width and height, NaN where unknown."""
    classes: tuple[str, ...]
    """Unique names: the truth's classes, then any that only this model uses."""
    truth_classes: int
    """How many of `classes` the truth declares."""
    objects: Objects
    predictions: Detections
    in_pixels: bool = True
    """False where both sides are normalised and the image sizes are unknown."""
    has_scores: bool = True
    notices: tuple[Notice, ...] = ()
    image_fields: Mapping[str, Values] = field(default_factory=dict)
    """What the truth and a metadata table say of each image, with its `folder` and `split` if they vary."""
    group_by: str | None = field(default=None, kw_only=True)
    """The image field that is resampled as a whole, where its user has chosen one."""
    thresholds: Mapping[str, float] = field(default_factory=dict, kw_only=True)
    """The confidence of each class that has its own."""
    class_fields: Mapping[str, Values] = field(default_factory=dict)
    """What the truth says of each class, such as LVIS's `frequency` or COCO's `skeleton`."""
    image_ids: tuple[int | None, ...] = ()
    class_ids: tuple[int | None, ...] = ()
    """The truth's own ids. Like `image_ids`, it is empty for data that were not read from files."""
    usual_protocol: str = "coco"
    """What it is scored by unless another is chosen."""

    @cached_property
    def score_extremes(self) -> tuple[float, float]:
        """The lowest and the highest score; 0 and 1 where there are none."""
        scores = self.predictions.score
        return (float(scores.min()), float(scores.max())) if len(scores) else (0.0, 1.0)

    def extent(self, image: int) -> tuple[float, float]:
        """An image's width and height in the units of its boxes."""
        width, height = self.image_sizes[image] if self.in_pixels else (1.0, 1.0)
        return width, height
