"""What the user can say about files that do not say it themselves, and the error that asks for it."""

from __future__ import annotations

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from metrics.messages import InputError, Message
from metrics.readers.files.sources import SourceLike

LAYOUTS = ("xyxy", "xywh", "cxcywh", "yxyx")
SCORE_COLUMNS = ("second", "last")
CLASS_ORDERS = ("as-written", "listed", "alphabetical", "coco80", "coco91")


@dataclass(frozen=True)
class ReadingOptions:
    """None leaves the matter to the files. docs/formats.md explains each option."""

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
    skip_invalid: bool = False

    def __post_init__(self) -> None:
        for name, allowed in (
            ("box_format", LAYOUTS),
            ("truth_box_format", LAYOUTS),
            ("score_column", SCORE_COLUMNS),
        ):
            value = getattr(self, name)
            if value is not None and value not in allowed:
                raise InputError(
                    Message("“{value}” is not a value of {option}.", value=str(value), option=flag(name)),
                    Message("Choose among: {choices}.", choices=", ".join(allowed)),
                )

    def for_truth(self) -> ReadingOptions:
        """The truth's options under the plain names, so that one reader serves both sides."""
        return ReadingOptions(
            box_format=self.truth_box_format,
            class_names=self.truth_class_names,
            columns=self.truth_columns,
            sheet=self.truth_sheet,
            skip_invalid=self.skip_invalid,
        )

    def updated(self, changes: Mapping[str, Any]) -> ReadingOptions:
        return replace(self, **changes)


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")


@dataclass(frozen=True)
class Repair:
    """Options that would make the files fit, and the reason to think so."""

    changes: Mapping[str, Any]
    evidence: Message

    @property
    def flags(self) -> str:
        return as_flags(self.changes)


def as_flags(changes: Mapping[str, Any]) -> str:
    """The options as they are typed on a command line."""
    words = []
    for option, value in changes.items():
        values = [f"{old}={new}" for old, new in value.items()] if isinstance(value, Mapping) else [value]
        words += [f"{flag(option)} {shlex.quote(str(each))}" for each in values]
    return " ".join(words)


class NeedsChoice(InputError):
    """Input that one of the named options would settle. `repairs` are the values worth offering."""

    def __init__(
        self,
        problem: Message,
        remedy: Message,
        *,
        options: Sequence[str],
        repairs: Sequence[Repair] = (),
        headings: Sequence[str] = (),
        file: str | None = None,
        place: Message | None = None,
    ) -> None:
        super().__init__(problem, remedy, file=file, place=place)
        self.options = tuple(options)
        self.repairs = tuple(repairs)
        self.headings = tuple(headings)
        """The columns of a table that was not understood."""
