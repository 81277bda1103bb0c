"""The entry point for marking a class."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import Any, Literal, Unpack

from metrics.api.keywords import ReadingKeywords, with_reading_keywords
from metrics.core.fields import Conditions, conditions_of
from metrics.project.marking.graders import ClassificationGrader, DetectionGrader, Grader, RetrievalGrader
from metrics.project.marking.marks import Marking, files_in, mark_all
from metrics.readers.detection.parts.options import ReadingOptions


@with_reading_keywords
def mark(
    truth: Any,
    folder: str | os.PathLike[str],
    *,
    task: Literal["detection", "classification", "retrieval"] = "detection",
    iou: float = 0.5,
    confidence: float = 0.25,
    protocol: str = "coco",
    max_detections: int | None = None,
    geometry: str | None = None,
    sigmas: Iterable[float] | None = None,
    where: Conditions = (),
    slice_by: str | Sequence[str] = (),
    label: str | None = None,
    positive: str | None = None,
    **options: Unpack[ReadingKeywords],
) -> Marking:
    """Score a class's submissions, each on its own.

    Parameters
    ----------
    truth : the ground truth, a table of true labels, or relevance judgements
    folder : path
        A folder or a zip, with a file, a folder or a zip for each student.
    task : {"detection", "classification", "retrieval"}
    iou, confidence, protocol, max_detections, geometry, sigmas, **options
        For detections, as in `evaluate`.
    where, slice_by : mapping from a field to values, and fields
        For detections: score these images alone, and also each value of these fields.
    label, positive : str
        For classifiers: the truth's column of labels, and the positive class.

    Returns
    -------
    Marking
        `leaderboard()` has a row for each submission. One that cannot be read has a reason and no
        score. Equal scores share a `rank`, and scores that the test set cannot tell apart a `tier`.

    Examples
    --------
    >>> import metrics
    >>> runs = "sample_data/retrieval"
    >>> metrics.mark(f"{runs}/qrels.txt", runs, task="retrieval")
    <Marking: 3 of 3 submissions scored>
    """
    reading = ReadingOptions(**options)
    grader: Grader
    if task == "detection":
        grader = DetectionGrader(
            truth,
            reading,
            (protocol, max_detections, geometry, None if sigmas is None else tuple(sigmas)),
            iou=iou,
            confidence=confidence,
            where=conditions_of(where, {}),
            slice_by=[slice_by] if isinstance(slice_by, str) else slice_by,
        )
    elif task == "classification":
        grader = ClassificationGrader(truth, reading, label, positive)
    elif task == "retrieval":
        grader = RetrievalGrader(truth, reading)
    else:
        raise ValueError("The task is detection, classification or retrieval.")
    return mark_all(grader, folder, reading.encoding, besides=[truth, *files_in(reading)])
