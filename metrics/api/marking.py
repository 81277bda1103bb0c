"""The entry point for marking a class."""

from __future__ import annotations

import os
from typing import Any

from metrics.api.keywords import with_options
from metrics.options import Options
from metrics.project.grading import grader_for
from metrics.project.marking import Marking, mark_all
from metrics.project.task import TASKS


@with_options(TASKS, "rules", "point", "marking")
def mark(truth: Any, folder: str | os.PathLike[str], *, task: str = "detection", **options: Any) -> Marking:
    """Score a class's submissions, each on its own.

    Parameters
    ----------
    truth : the ground truth, a table of true labels, or relevance judgements
    folder : path
        A folder or a zip, with a file, a folder or a zip for each student, or Moodle's or Canvas's export.
    task : {"detection", "classification", "retrieval", "segmentation"}
    **options
        The task's reading options. One of another task is refused.
    iou, confidence, protocol, max_detections, geometry, sigmas
        For detections, as in `evaluate`.
    metric : {"map", "ap50_95", "precision", "recall", "f1", "hota", "mota", "idf1"}
        For detections and trackers: what a mark is.
    answer : str or sequence of str
        Patterns for the file or folder to mark, where a student has several. `STUDENT/PATTERN` is for one.
    score_scale : {"logits", "percent", "log", "plain"}
        For classifiers: what scores outside 0 to 1 are.
    where, slice_by : mapping from a field to values, and fields
        For detections: score these images alone, and also each value of these fields.
    label, positive : str
        For classifiers: the truth's column of labels, and the positive class.

    Returns
    -------
    Marking
        `leaderboard()` has a row for each student. One that cannot be read has a reason and no
        score. Equal scores share a `rank`, and scores that the test set cannot tell apart a `tier`.

    Examples
    --------
    >>> import metrics
    >>> runs = "sample_data/retrieval"
    >>> metrics.mark(f"{runs}/qrels.txt", runs, task="retrieval")
    <Marking: 3 of 3 submissions scored>
    """
    return mark_all(grader_for(task, truth, Options(**options)), folder, besides=[truth])
