"""The detection task's entry points, which take whatever the readers take."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from metrics.api.keywords import with_options
from metrics.detection.comparison.models import Comparison
from metrics.detection.evaluation import Evaluation
from metrics.messages import InputError, Message, examples
from metrics.options import Options
from metrics.project.loader import load, read_side, results_of
from metrics.project.saved.file import save_work
from metrics.project.task import TASKS
from metrics.readers.detection.boxes.annotations import Annotations

_BY_NAME = 'Give the models by name, as in {"small": "small.json", "large": "large.json"}.'


@with_options(["detection"], "rules")
def evaluate(
    truth: Any,
    detections: Any = None,
    **options: Any,
) -> Evaluation:
    """Score one model's detections.

    Parameters
    ----------
    truth, detections : path, DataFrame, or list with an entry for each image
        Anything that `read_truth` and `read_detections` read, or what they gave. A saved project
        with one model needs no `detections`.
    protocol : {"coco", "voc", "voc07", "ultralytics", "ultralytics-8.3", "lvis", "dota"}, optional
        None is lvis for an LVIS truth, and else coco.
    max_detections : int, optional
        The cap, per image and class in coco. None is the protocol's own, and 0 is no cap.
    geometry : {"box", "mask", "boundary", "rotated", "keypoints"}, optional
        Box by default, unless the files have only another shape, or a project was saved at another.
    sigmas : floats of shape (keypoints,), optional
        The keypoints' constants.
    **options
        Reading options, such as `class_offset`.

    Returns
    -------
    Evaluation
        `at(iou=, confidence=)` gives the numbers.

    Raises
    ------
    InputError
        With the file, the place and the remedy.

    Notes
    -----
    Equal scores keep the protocol's order: in coco, by image and then as given. A class without
    objects has the AP NaN and stays out of the means. One with objects and no detections has 0.

    Examples
    --------
    >>> import metrics
    >>> truth = [{"boxes": [[0, 0, 10, 10], [20, 20, 30, 30]], "labels": [1, 1]}]
    >>> found = [{"boxes": [[0, 0, 10, 10]], "labels": [1], "scores": [0.9]}]
    >>> metrics.evaluate(truth, found, protocol="voc").at(iou=0.5).map
    0.5
    """
    results = results_of("detection", truth, [] if detections is None else [detections], Options(**options))
    return results[_only({name: each.dataset.predictions for name, each in results.items()}, None)]


@with_options(["detection"], "rules")
def compare(
    truth: Any,
    models: Mapping[str, Any] | None = None,
    **options: Any,
) -> Comparison:
    """Score several models on the same images.

    Parameters
    ----------
    truth, protocol, max_detections, geometry, sigmas, **options
        As in `evaluate`, which also says how ties and empty classes count.
    models : mapping from a name to detections
        A saved project brings its own, and these are added.

    Returns
    -------
    Comparison
        With `leaderboard`, `bootstrap`, `gate`, and each result in `models`.

    Examples
    --------
    >>> import metrics
    >>> truth = [{"boxes": [[0, 0, 10, 10], [20, 20, 30, 30]], "labels": [1, 1]}]
    >>> found = [{"boxes": [[0, 0, 10, 10]], "labels": [1], "scores": [0.9]}]
    >>> idle = [{"boxes": [], "labels": [], "scores": []}]
    >>> metrics.compare(truth, {"idle": idle, "half": found}).leaderboard()["model"].tolist()
    ['half', 'idle']
    """
    if models is not None and not (isinstance(models, Mapping) and models):
        raise TypeError(_BY_NAME)
    return Comparison(results_of("detection", truth, models or [], Options(**options)))


@with_options(TASKS)
def save_project(
    path: str | os.PathLike[str],
    truth: Any,
    models: Mapping[str, Any] | None = None,
    *,
    task: str = "detection",
    photos: bool = False,
    **options: Any,
) -> None:
    """Write a `.boxscore` file, which then stands for the truth and the models in any call or command.

    Parameters
    ----------
    path : path
        It is written whole or not at all.
    truth, models, **options
        As in `compare`. A saved project keeps all that it holds.
    task : {"detection", "classification", "retrieval"}
        A classifier's table holds its truth, so there `truth` is one more table, a project, or None.
    photos : bool
        Whether to pack the photos too.

    Examples
    --------
    >>> import metrics
    >>> truth = [{"boxes": [[0, 0, 10, 10], [20, 20, 30, 30]], "labels": [1, 1]}]
    >>> found = [{"boxes": [[0, 0, 10, 10]], "labels": [1], "scores": [0.9]}]
    >>> metrics.save_project("run.boxscore", truth, {"first": found})
    >>> list(metrics.compare("run.boxscore").models)
    ['first']
    """
    if models and (isinstance(models, str) or not isinstance(models, Iterable)):
        raise TypeError(_BY_NAME)
    save_work(path, load(task, truth, models or [], Options(**options)), photos=photos)


@with_options(["detection"])
def read_truth(source: Any, **options: Any) -> Annotations:
    """Read the ground truth once, to score many models against it.

    Parameters
    ----------
    source : path, open file, DataFrame, pycocotools `COCO`, or list with an entry for each image
        A path is a file, a folder or a zip, whose format is found from the content. An entry is a
        dictionary of `boxes` (n, 4) as x1, y1, x2, y2 and `labels` (n,), and perhaps `image_id`,
        `iscrowd`, `area`, `masks` (n, height, width) or `keypoints` (n, points, 3). It may also be
        supervision's `Detections` or a Hugging Face processor's labels.
    **options
        Reading options, for this side.

    Returns
    -------
    Annotations
        For `evaluate` and `compare`. Its `len` counts the boxes. An image may have none.

    Examples
    --------
    >>> import metrics
    >>> truth = [{"boxes": [[0, 0, 10, 10], [20, 20, 30, 30]], "labels": [1, 1]}]
    >>> len(metrics.read_truth(truth))
    2
    """
    given = Options(**options)
    (entry,) = read_side("detection", "truth", [source], given).entries
    return entry.found[""].changed(options=Options(**entry.options, **given.of("project")))


@with_options(["detection"])
def read_detections(source: Any, *, model: str | None = None, **options: Any) -> Annotations:
    """Read one model's detections.

    Parameters
    ----------
    source
        As in `read_truth`, with `scores` (n,). An entry may also be Ultralytics' `Results`, or an
        array (n, 6) of x1, y1, x2, y2, score and class.
    model : str, optional
        Which one, where the source holds several.
    **options
        Reading options, for this side.

    Returns
    -------
    Annotations
        Without scores, the counts hold and AP is NaN.

    Examples
    --------
    >>> import metrics, numpy as np
    >>> len(metrics.read_detections([np.array([[0, 0, 10, 10, 0.9, 1]])]))
    1
    """
    given = Options(**options)
    found = {
        name: boxes.changed(options=Options(**entry.options, **given.of("project")))
        for entry in read_side("detection", "model", [source], given).entries
        for name, boxes in entry.models.items()
    }
    return found[_only(found, model)]


def _only(found: Mapping[str, Any], model: str | None) -> str:
    if model is None and len(found) == 1:
        return next(iter(found))
    if model is None or model not in found:
        raise InputError(
            Message("It holds these models: {names}.", names=examples(found, 10)),
            Message("Use compare, or choose one, as in read_detections(source, model=name)."),
            file=next(iter(found.values())).origin.name,
        )
    return model
