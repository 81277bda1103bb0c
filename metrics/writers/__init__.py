"""A ground truth as the files that labelling and training tools take."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from metrics.messages import Message
from metrics.writers import coco, cvat, label_studio, yolo
from metrics.writers.labels import Truth


class ExportFormat(NamedTuple):
    title: str
    suffix: str
    write: Callable[[Truth], bytes]
    losses: Callable[[Truth], Iterable[Message]]
    """What it cannot hold of this truth."""
    in_fractions: bool = False
    """Of the image; else in pixels."""


WRITERS = {
    "coco": ExportFormat("COCO", ".json", coco.write, coco.losses),
    "yolo": ExportFormat("YOLO", ".zip", yolo.write, yolo.losses, in_fractions=True),
    "cvat": ExportFormat("CVAT XML", ".xml", cvat.write, cvat.losses),
    "label-studio": ExportFormat(
        "Label Studio", ".json", label_studio.write, label_studio.losses, in_fractions=True
    ),
}
