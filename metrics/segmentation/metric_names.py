"""The pixel metrics that have intervals, and so can rank, gate and mark."""

from __future__ import annotations

_MEANS = {"miou": "iou", "mean_dice": "dice", "mean_accuracy": "recall", "pixel_accuracy": "recall"}
OF_THE_OBJECT = ("dice", "iou", "precision", "recall")
"""Of class 1, where there are two classes."""
OF_A_CLASS = _MEANS | {name: name for name in OF_THE_OBJECT}
"""What each is made of."""
PIXEL_METRICS = tuple(OF_A_CLASS)


def metrics_for(*, is_binary: bool) -> tuple[str, ...]:
    """The usual one first."""
    return (*OF_THE_OBJECT, *_MEANS) if is_binary else tuple(_MEANS)
