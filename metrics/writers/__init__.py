"""A ground truth as the files that labelling and training tools take."""

from collections.abc import Callable
from typing import NamedTuple

from metrics.writers import coco, cvat, label_studio, yolo
from metrics.writers.labels import Truth


class ExportFormat(NamedTuple):
    title: str
    suffix: str
    write: Callable[[Truth], bytes]
    in_fractions: bool = False
    """Of the image; else in pixels."""


WRITERS = {
    "coco": ExportFormat("COCO", ".json", coco.write),
    "yolo": ExportFormat("YOLO", ".zip", yolo.write, in_fractions=True),
    "cvat": ExportFormat("CVAT XML", ".xml", cvat.write),
    "label-studio": ExportFormat("Label Studio", ".json", label_studio.write, in_fractions=True),
}
