"""What an interface needs to offer the reading options."""

from __future__ import annotations

from collections.abc import Sequence

from metrics.readers.detection.joining.splits import ALL_SPLITS, splits_in
from metrics.readers.detection.parts.annotations import Annotations, Reading
from metrics.readers.detection.parts.corners import describe
from metrics.readers.detection.parts.options import LAYOUTS, TWIN_OPTIONS
from metrics.readers.detection.parts.table_columns import guess_roles, side_columns

__all__ = ["ALL_SPLITS", "LAYOUT_TITLES", "TWIN_OPTIONS", "Annotations", "guessed_columns", "splits_in"]

LAYOUT_TITLES = {layout: describe(Reading(layout)) for layout in LAYOUTS}


def guessed_columns(headings: Sequence[str], *, is_truth: bool) -> dict[str, str]:
    """A heading for each role, to start a picker from."""
    guessed = guess_roles(headings) | side_columns(headings, is_truth=is_truth)
    for role, other in {"image": "image_id", "label": "class_id", "x1": "x", "y1": "y"}.items():
        guessed.setdefault(role, guessed.get(other, ""))
    if not any(guessed.values()) and len(headings) in (6, 7):
        return dict(zip(("image", "label", "x1", "y1", "x2", "y2", "score"), headings, strict=False))
    return guessed
