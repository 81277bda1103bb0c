"""The entry point for a training loop."""

from __future__ import annotations

from typing import Any

from metrics.api.keywords import with_options
from metrics.core.arrays import is_data_frame
from metrics.detection.evaluation import Evaluation
from metrics.messages import InputError, Message, Settings
from metrics.options import Options
from metrics.tasks.detection.batches import ImagePair, as_they_are, project_of, read_batch
from metrics.tasks.detection.inputs import with_names_opened
from metrics.tasks.detection.rules import evaluations, protocol_of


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

    @with_options(["detection"], "rules")
    def __init__(self, **options: Any) -> None:
        self._options = Options(**with_names_opened(options))
        protocol_of(self._options, [], {})  # A slip is refused now, and not after the first epoch.
        self._pairs: list[ImagePair] = []

    def __repr__(self) -> str:
        return f"<Accumulator: {self._options.protocol or 'coco'}, {len(self._pairs):,} images>"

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
        ours, theirs = (_comparable(each._options) for each in (self, other))
        if differing := [name for name in ours | theirs if ours.get(name) != theirs.get(name)]:
            raise InputError(
                Message("These accumulators differ in {options}.", options=Settings(*differing)),
                Message("Make them with the same options."),
            )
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
        (result,) = evaluations(project_of(self._pairs, self._options), self._options, {}).values()
        return result


def _comparable(options: Options) -> dict[str, object]:
    """A copy from another process has tables and files of its own."""
    return {
        name: value.to_csv() if is_data_frame(value) else getattr(value, "data", value)
        for name, value in as_they_are(options).given.items()
    }
