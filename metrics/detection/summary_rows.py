"""The numbers that each benchmark's tool prints, and the thresholds and sizes that they average over."""

from __future__ import annotations

from typing import Literal, NamedTuple

import numpy as np

from metrics.messages import Message


class SizeBand(NamedTuple):
    """Areas in square pixels."""

    name: str
    word: Message
    title: Message
    """The word with its bounds."""
    low: float
    high: float


class SummaryRow(NamedTuple):
    """One printed number. It is a mean over the classes, and over whatever else is left as None."""

    name: str
    quantity: Literal["ap", "recall", "precision"] = "ap"
    iou: float | None = None
    size: str | None = None
    """The name of a size band."""
    limit: int | None = None
    """Of a recall over all sizes: the detections that count per image and class, within the cap."""
    frequency: str | None = None
    """LVIS's group of classes: rare, common or frequent."""
    is_at_best_f1: bool = False
    """Ultralytics' way: at IoU 0.5, and at the confidence where the smoothed F1 peaks."""


# Spelled as pycocotools spells them: the last bit decides an IoU that sits on a threshold.
COCO_IOUS: tuple[float, ...] = tuple(np.linspace(0.5, 0.95, 10).tolist())
COCO_SIZES = (
    SizeBand("small", Message("small"), Message("small (< 32×32)"), 0.0, 32.0**2),
    SizeBand("medium", Message("medium"), Message("medium"), 32.0**2, 96.0**2),
    SizeBand("large", Message("large"), Message("large (≥ 96×96)"), 96.0**2, 1e10),
)

_AP_BY_IOU = (SummaryRow("AP"), SummaryRow("AP50", iou=0.5), SummaryRow("AP75", iou=0.75))
_AP_BY_SIZE = tuple(SummaryRow(f"AP{band.name[0]}", size=band.name) for band in COCO_SIZES)
_AR_BY_SIZE = tuple(SummaryRow(f"AR{band.name[0]}", "recall", size=band.name) for band in COCO_SIZES)

COCO_SUMMARY = (
    *_AP_BY_IOU,
    *_AP_BY_SIZE,
    SummaryRow("AR1", "recall", limit=1),
    SummaryRow("AR10", "recall", limit=10),
    SummaryRow("AR100", "recall"),
    *_AR_BY_SIZE,
)
KEYPOINT_SUMMARY = (
    *_AP_BY_IOU,
    *_AP_BY_SIZE[1:],
    SummaryRow("AR", "recall"),
    SummaryRow("AR50", "recall", iou=0.5),
    SummaryRow("AR75", "recall", iou=0.75),
    *_AR_BY_SIZE[1:],
)
LVIS_SUMMARY = (
    *_AP_BY_IOU,
    *_AP_BY_SIZE,
    *(SummaryRow(f"AP{group}", frequency=group) for group in "rcf"),
    SummaryRow("AR@300", "recall"),
    *(row._replace(name=f"{row.name}@300") for row in _AR_BY_SIZE),
)
VOC_SUMMARY = (SummaryRow("mAP", iou=0.5),)
ULTRALYTICS_SUMMARY = (
    SummaryRow("P", "precision", is_at_best_f1=True),
    SummaryRow("R", "recall", is_at_best_f1=True),
    SummaryRow("mAP50", iou=0.5),
    SummaryRow("mAP75", iou=0.75),
    SummaryRow("mAP50-95"),
)
