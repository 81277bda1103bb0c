"""A truth's own files with the fixes applied. Every other byte stays as it was."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from metrics.writers.originals import coco, cvat, label_studio, lines, voc
from metrics.writers.originals.changes import Change, Originals


class Editor(NamedTuple):
    title: str
    apply: Callable[[Originals, Sequence[Change]], None]
    in_fractions: bool = False
    """Of the image; else in the units that were read."""


EDITORS = {
    "yolo": Editor("YOLO", lines.apply_to_yolo, in_fractions=True),
    "coco": Editor("COCO", coco.apply),
    "voc": Editor("Pascal VOC", voc.apply),
    "cvat": Editor("CVAT XML", cvat.apply),
    "label-studio": Editor("Label Studio", label_studio.apply, in_fractions=True),
    "dota": Editor("DOTA", lines.apply_to_dota),
}
"""By the key of the format that read the truth."""
