"""What a saved detection project needs beyond its fields."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from metrics.detection.dataset import ALL_CLASSES, Dataset
from metrics.options import OPTIONS
from metrics.project.entry import Entry
from metrics.project.task import are_codes_of, require
from metrics.readers.detection.boxes.annotations import Annotations
from metrics.readers.files import limits
from metrics.tasks.detection.project import Project


def sizes_of_photos(project: Project) -> Iterator[Entry]:
    """Normalised boxes still need them when a model is added to a project without its photos."""
    if project.photos and any(side.is_normalised for side in (project.truth, *project.detections.values())):
        sizes = zip(project.images, next(iter(project.models.values())).image_sizes.tolist(), strict=True)
        found = {image.title: tuple(size) for image, size in sizes if size[0] > 0}
        yield Entry("sizes of the photos", "image_sizes", found={"": found})


def check(saved: Annotations | Project) -> None:
    """The types are checked already. The engine indexes one column by another, and trusts them."""
    if isinstance(saved, Annotations):
        limits.check_classes(len(saved.labels), saved.name)
        _check_side(saved, len(saved.images), len(saved.labels), ALL_CLASSES)
        require(saved.numbers.shape[1] in (4, 5) and np.isfinite(saved.numbers).all())
        require(saved.hints.layouts and set(saved.hints.layouts) <= set(OPTIONS["box_format"].choices))
        require(set(saved.hints.scales) <= set(OPTIONS["box_scale"].choices))
        require(
            all(
                each is None or each.ndim == 1
                for each in (saved.score, saved.area, saved.crowd, saved.difficult, saved.excuses)
            )
        )
        return
    require(list(saved.detections) == list(saved.summary.models) == list(saved.models))
    for side in (saved.truth, *saved.detections.values()):
        check(side)
    first = next(iter(saved.models.values()))
    for dataset in saved.models.values():
        require(dataset.images == first.images and len(dataset.objects) == len(first.objects))
        require(len(dataset.images) == len(saved.images))
        _check_dataset(dataset)


def _check_dataset(dataset: Dataset) -> None:
    images, classes = len(dataset.images), len(dataset.classes)
    objects, found = dataset.objects, dataset.predictions
    limits.check_classes(classes, objects.origin.name)
    require(
        len(set(dataset.images)) == images
        and len(set(dataset.classes)) == classes >= dataset.truth_classes >= 0
    )
    require(dataset.usual_protocol in OPTIONS["protocol"].choices)
    require(dataset.image_sizes.shape == (images, 2))
    require(len(dataset.image_ids) in (0, images) and len(dataset.class_ids) in (0, classes))
    _check_lengths(dataset.image_fields, images)
    _check_lengths(dataset.class_fields, classes)
    _check_side(objects, images, dataset.truth_classes, ALL_CLASSES)
    _check_side(found, images, classes, 0)
    for side in (objects, found):
        require(side.corners.shape == (len(side), 4) and np.isfinite(side.corners).all())
        columns = {name: each for name, each in vars(side).items() if isinstance(each, np.ndarray)}
        _check_lengths({name: each for name, each in columns.items() if name != "corners"}, len(side))
    require(np.isfinite(found.score).all())


def _check_side(side: Any, images: int, classes: int, lowest: int) -> None:
    count, origin, shapes = len(side.image), side.origin, side.shapes
    require(are_codes_of(side.image, images) and are_codes_of(side.label, classes, lowest))
    require(origin.file is None or are_codes_of(origin.file, len(origin.files)))
    require(origin.counts in ("line", "row", "object", "record"))
    _check_lengths(
        {**side.fields, "file": origin.file, "record": origin.record, "masks": shapes.masks}, count
    )
    require(shapes.quads is None or shapes.quads.shape == (count, 4, 2))
    require(
        shapes.keypoints is None or (shapes.keypoints.ndim == 3 and shapes.keypoints.shape[::2] == (count, 3))
    )


def _check_lengths(columns: Mapping[str, Any], count: int) -> None:
    require(all(each is None or each.shape == (count,) for each in columns.values()))
