"""The entry point for a training loop."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Unpack

from metrics.api.detection import results_of
from metrics.api.keywords import ReadingKeywords, with_reading_keywords
from metrics.detection.evaluation import Evaluation
from metrics.detection.geometry.choice import protocol_for
from metrics.detection.protocols import checked_sigmas
from metrics.messages import InputError, Message
from metrics.project.batches import ImagePair, project_of, read_batch
from metrics.readers.detection.parts.options import ReadingOptions


class Accumulator:
    """Collect batches as they come, and score them as `evaluate` scores them all.

    It keeps copies, never a tensor. It pickles, so the ranks of a distributed run can gather theirs.

    Parameters
    ----------
    protocol, max_detections, geometry, sigmas, **options
        As in `evaluate`.

    Examples
    --------
    >>> import metrics
    >>> seen = metrics.Accumulator()
    >>> targets = [{"boxes": [[0, 0, 10, 10]], "labels": [1], "image_id": 7}]
    >>> seen.update(targets, [{"boxes": [[0, 0, 10, 9]], "labels": [1], "scores": [0.8]}])
    >>> seen.compute().at(iou=0.5).map
    1.0
    """

    @with_reading_keywords
    def __init__(
        self,
        *,
        protocol: str = "coco",
        max_detections: int | None = None,
        geometry: str | None = None,
        sigmas: Iterable[float] | None = None,
        **options: Unpack[ReadingKeywords],
    ) -> None:
        self._rules = protocol, max_detections, geometry, None if sigmas is None else checked_sigmas(sigmas)
        protocol_for([], *self._rules)  # A slip is refused now, and not after the first epoch.
        self._options = ReadingOptions(**options)
        self._pairs: list[ImagePair] = []

    def __repr__(self) -> str:
        return f"<Accumulator: {self._rules[0]}, {len(self._pairs):,} images>"

    def update(self, targets: Any, outputs: Any) -> None:
        """Add a batch. One that is malformed raises `InputError` and adds nothing.

        Parameters
        ----------
        targets, outputs : sequences of one length, with an entry for each image, in the same order
            An entry is a dictionary of `boxes` (n, 4), `labels` (n,) and, in outputs, `scores` (n,), or
            anything else that `read_detections` takes for one image. A target may have an `image_id`.
        """
        self._pairs += read_batch(targets, outputs, self._options)

    def merge(self, other: Accumulator) -> Accumulator:
        """Add another's images to this one, and give this one. An `image_id` that repeats counts once."""
        if other._rules != self._rules:
            raise ValueError("These accumulators differ in their protocol, cap, geometry or sigmas.")
        if other is not self:
            self._pairs += other._pairs
        return self

    def reset(self) -> None:
        """Forget the images and keep the options."""
        self._pairs = []

    def compute(self) -> Evaluation:
        """Score all images so far. It may be called again after further batches.

        Returns
        -------
        Evaluation
            However bad the outputs are: what `evaluate` would ask about them is in `notices`.

        Raises
        ------
        InputError
            Before the first image, and for a fault in the targets.
        """
        if not self._pairs:
            raise InputError(Message("There is nothing to score."), Message("Call update first."))
        (result,) = results_of(project_of(self._pairs, self._options), *self._rules).values()
        return result
