"""A ground truth as the files that labelling and training tools take."""

from collections.abc import Callable
from typing import NamedTuple

from metrics.writers import coco, cvat, label_studio, yolo
from metrics.writers.labels import Truth


class Writer(NamedTuple):
    title: str
    suffix: str
    write: Callable[[Truth], bytes]
    in_fractions: bool = False
    """Of the image; else in pixels."""


WRITERS = {
    "coco": Writer("COCO", ".json", coco.write),
    "yolo": Writer("YOLO", ".zip", yolo.write, in_fractions=True),
    "cvat": Writer("CVAT XML", ".xml", cvat.write),
    "label-studio": Writer("Label Studio", ".json", label_studio.write, in_fractions=True),
}
