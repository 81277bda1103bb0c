"""What the user can say about files that do not say it themselves."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from metrics.messages import InputError, Message, Settings
from metrics.readers.files.sources import SourceLike

LAYOUTS = ("xyxy", "xywh", "cxcywh", "yxyx", "lbrt")
ANGLES = {"radians": 1.0, "degrees": math.pi / 180, "degrees-anticlockwise": -math.pi / 180}
"""What turns each kind of angle into radians clockwise."""
JOINS = ("name", "id")
SHARED_OPTIONS = ("class_map", "split", "images", "image_sizes", "metadata", "skip_invalid")
"""These hold for all sides alike."""
TWIN_OPTIONS = ("format", "box_format", "angles", "class_names", "columns", "sheet")
"""The truth has each of these under its own name, such as `truth_format`."""
SCORE_COLUMNS = ("second", "last")
CLASS_ORDERS = ("as-written", "listed", "alphabetical", "coco80", "coco91")


@dataclass(frozen=True)
class ReadingOptions:
    """None leaves the matter to the files. docs/format-reference.md explains each option."""

    format: str | None = None
    truth_format: str | None = None
    encoding: str | None = None
    join_by: str | None = None
    angles: str | None = None
    truth_angles: str | None = None
    box_format: str | None = None
    truth_box_format: str | None = None
    score_column: str | None = None
    class_names: SourceLike | Sequence[str] | Mapping[int, str] | None = None
    """A names file or `data.yaml`, or the names themselves."""
    truth_class_names: SourceLike | Sequence[str] | Mapping[int, str] | None = None
    class_offset: int | None = None
    class_order: str | None = None
    """One of `CLASS_ORDERS`, or the truth's classes in the order of the detections' ids, with commas."""
    class_map: Mapping[str, str | None] = field(default_factory=dict)
    """New names, on both sides. Classes with one name merge, and None drops a class."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """A table's heading for each role, such as `{"image": "photo", "x1": "left"}`."""
    truth_columns: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None
    truth_sheet: str | None = None
    split: str | None = None
    images: SourceLike | None = None
    image_sizes: Any = None
    """A table of image, width and height, or a mapping from image to (width, height)."""
    metadata: Any = None
    """A table with a row for each image, or a mapping from image to its fields."""
    skip_invalid: bool = False

    def __post_init__(self) -> None:
        for name, allowed in (
            ("box_format", LAYOUTS),
            ("truth_box_format", LAYOUTS),
            ("score_column", SCORE_COLUMNS),
            ("join_by", JOINS),
            ("angles", tuple(ANGLES)),
            ("truth_angles", tuple(ANGLES)),
        ):
            value = getattr(self, name)
            if value is not None and value not in allowed:
                raise InputError(
                    Message("“{value}” is not a value of {option}.", value=str(value), option=Settings(name)),
                    Message("Choose among: {choices}.", choices=", ".join(allowed)),
                )

    def for_truth(self) -> ReadingOptions:
        """The truth's options under the plain names, so that one reader serves both sides."""
        twins = {name: getattr(self, f"truth_{name}") for name in TWIN_OPTIONS}
        return ReadingOptions(**twins, encoding=self.encoding, skip_invalid=self.skip_invalid)

    @property
    def given(self) -> dict[str, Any]:
        """The options that are set."""
        values = vars(self).items()
        return {
            k: v for k, v in values if v is not None and v is not False and not (type(v) is dict and not v)
        }

    def updated(self, changes: Mapping[str, Any]) -> ReadingOptions:
        return replace(self, **changes)
