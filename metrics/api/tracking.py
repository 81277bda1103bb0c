"""The entry point for trackers."""

from __future__ import annotations

from collections.abc import Mapping
from os import PathLike
from typing import Any

from metrics.api.keywords import with_options
from metrics.detection.comparison.trackers import Trackers
from metrics.options import Options
from metrics.project.loader import results_of


@with_options(["detection"], "rules")
def evaluate_tracks(
    truth: Any,
    trackers: Any = None,
    *,
    iou: float = 0.5,
    confidence: float | None = None,
    **options: Any,
) -> Trackers:
    """Score trackers by HOTA, MOTA and IDF1, as TrackEval does.

    Parameters
    ----------
    truth : path, DataFrame, or list with an entry for each frame
        As in `read_truth`. An entry also has `track_ids` (n,), and may name its `video`.
    trackers : one of the same, a list of paths, or a mapping from names to them
        A saved project brings its own.
    iou : float
        The threshold of MOTA and IDF1. HOTA is a mean over 19 of its own.
    confidence : float, optional
        Boxes under it are dropped before the matching. None keeps them all.
    **options
        Reading options, and `geometry` for masks.

    Returns
    -------
    Trackers
        With `leaderboard`, `bootstrap`, `gate`, and each one's scores in `models`.

    Raises
    ------
    InputError
        Also where a side has no track ids, or uses one twice in a frame.

    Examples
    --------
    >>> import metrics
    >>> truth = [{"boxes": [[0, 0, 10, 10]], "labels": [1], "track_ids": [7]}] * 4
    >>> found = [{"boxes": [[0, 0, 10, 10]], "labels": [1], "track_ids": [id]} for id in (1, 1, 2, 2)]
    >>> scores = metrics.evaluate_tracks(truth, {"mine": found})["mine"]
    >>> scores["mota"], scores["idf1"], scores["id_switches"]
    (0.75, 0.5, 1)
    """
    results = results_of("detection", truth, _each_tracker(trackers), Options(**options))
    lowest = min(0.0, *(each.dataset.score_extremes[0] for each in results.values()))
    at = lowest if confidence is None else confidence
    return Trackers({name: each.at(iou=iou, confidence=at) for name, each in results.items()})


def _each_tracker(given: Any) -> Any:
    if given is None or isinstance(given, Mapping):
        return given or []
    are_paths = isinstance(given, list | tuple) and all(isinstance(each, str | PathLike) for each in given)
    return given if are_paths and given else [given]
