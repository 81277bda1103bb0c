"""What a format is asked to read, and what becomes of its bad records."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from metrics.core.arrays import Flags, Floats
from metrics.messages import InputError, Message, NeedsChoice, Notice, Repair, choose_among
from metrics.options import Options
from metrics.readers.detection.boxes.annotations import Annotations
from metrics.readers.detection.boxes.options import ANGLES
from metrics.readers.files.file import File
from metrics.readers.recognise import Format

Models = dict[str, Annotations]
"""Every model in a source. The truth, or a lone model that the source does not name, is under ""."""


class Rejects:
    """The bad records of one source."""

    def __init__(self) -> None:
        self.count = 0
        self.first: InputError | None = None

    def add(self, error: InputError, count: int = 1) -> None:
        self.count += count
        self.first = self.first or error

    def without(self, boxes: Annotations, bad: Flags, problem: Message) -> Annotations:
        """The boxes that are not `bad`. The first bad one stands for them all in the error."""
        if not bad.any():
            return boxes
        self.add(
            boxes.error_at(int(bad.argmax()), problem, Message("Correct it or remove it.")), int(bad.sum())
        )
        return boxes.take(~bad)

    def settle(self, *, skip: bool, left: int) -> tuple[Notice, ...]:
        """Refuse, or count what is skipped. Skipping is no remedy where no box would be `left`."""
        error = self.first
        if error is None:
            return ()
        if not left:
            raise error from None
        if not skip:
            remedy = Message(
                "{remedy} To go on without bad records, use --skip-invalid.", remedy=error.remedy
            )
            raise NeedsChoice(
                error.problem, remedy, options=["skip_invalid"], file=error.file, place=error.place
            ) from None
        notice = Notice(
            "invalid_skipped",
            "{count:,} bad record was skipped. It is in {file}, {place}: {problem}",
            "{count:,} bad records were skipped. The first is in {file}, {place}: {problem}",
            count=self.count,
            file=error.file or "",
            place=error.place or Message("the whole file"),
            problem=error.problem,
        )
        return (notice,)


@dataclass
class Request:
    name: str
    options: Options
    is_truth: bool
    data_yaml: Mapping[str, Any] = field(default_factory=dict)
    files: Sequence[File] = ()
    """All of the source, for a format that has side files of its own."""
    rejects: Rejects = field(default_factory=Rejects)

    def option(self, name: str) -> str:
        """As this side's option is called."""
        return f"truth_{name}" if self.is_truth else name

    def radians(self, angles: Floats, field: str, file: str) -> Floats:
        """Tools differ in an angle's unit and direction, so only the user can say."""
        if self.options.angles is None and np.nan_to_num(angles).any():
            meanings = {
                "radians": Message("Radians, clockwise, as in Ultralytics and MMRotate."),
                "degrees": Message("Degrees, clockwise, as in CVAT."),
                "degrees-anticlockwise": Message("Degrees, anticlockwise, as in Detectron2."),
            }
            repairs = [Repair({self.option("angles"): kind}, text) for kind, text in meanings.items()]
            problem = Message("“{field}” turns the boxes, and nothing gives its unit.", field=field)
            raise choose_among(problem, repairs, file=file)
        return np.nan_to_num(angles) * ANGLES[self.options.angles or "radians"]


BoxFormat = Format[Request, Models]
