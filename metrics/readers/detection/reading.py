"""Ground truth and detections from whatever holds them, and the two joined."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from metrics.detection.dataset import Dataset
from metrics.messages import InputError, Message, examples
from metrics.readers.detection.parts.annotations import Annotations
from metrics.readers.detection.formats.dispatch import read_box_sets
from metrics.readers.detection.joining.datasets import join_models
from metrics.readers.detection.parts.options import ReadingOptions
from metrics.readers.files import limits

_SHARED = ("class_map", "split", "images", "image_sizes")


def read_truth(source: Any, **options: Any) -> Annotations:
    """Read a file, a folder, a zip, uploads, a DataFrame or a list of per-image dictionaries.

    The format is found from the content. `options` are those of `ReadingOptions`, for this side:
    `box_format`, `class_names`, `columns`, `sheet`, `split`, `images`, `image_sizes` and `skip_invalid`.
    """
    return read_models(source, ReadingOptions(**options), is_truth=True)[""]


def read_detections(source: Any, *, model: str | None = None, **options: Any) -> Annotations:
    """Read one model's detections, as `read_truth` does. `model` picks one where the source has several."""
    found = read_models(source, ReadingOptions(**options))
    if model is None and len(found) == 1:
        return next(iter(found.values()))
    if model is None or model not in found:
        raise InputError(
            Message("It holds these models: {names}.", names=examples(found, 10)),
            Message("Choose one, as in read_detections(source, model=name)."),
            file=next(iter(found.values())).name,
        )
    return found[model]


def read_models(source: Any, options: ReadingOptions, *, is_truth: bool = False) -> dict[str, Annotations]:
    """Every model in the source. A lone one that the source does not name is under ""."""
    with within_memory(None):
        return read_box_sets(source, options, is_truth=is_truth)


def join(truth: Any, detections: Any, **options: Any) -> Dataset:
    """Bring the two sides onto the same images and classes, reading either if it is not read yet.

    `options` are those of `ReadingOptions`. Raises `NeedsChoice` where one of them must be given.
    """
    return join_all(truth, [detections], **options)[0]


def join_all(truth: Any, detections: Sequence[Any], **options: Any) -> Sequence[Dataset]:
    """As `join`, for several models, which all get the same images and objects."""
    given = ReadingOptions(**options)
    for_truth = _set_in(given.for_truth())
    truth = (
        _with_options(truth, for_truth) if isinstance(truth, Annotations) else read_truth(truth, **for_truth)
    )
    models = [
        _with_options(each, options) if isinstance(each, Annotations) else read_detections(each, **options)
        for each in detections
    ]
    stated = {name: value for side in (truth, *models) for name, value in _set_in(side.options).items()}
    shared = ReadingOptions(**{name: stated[name] for name in _SHARED if name in stated})
    with within_memory(models[0].name):
        return join_models(truth, models, shared).datasets


@contextmanager
def within_memory(file: str | None) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise limits.out_of_memory(file) from None


def _set_in(options: ReadingOptions) -> dict[str, Any]:
    values = vars(options).items()
    return {
        k: v for k, v in values if v is not None and v is not False and not (isinstance(v, dict) and not v)
    }


def _with_options(boxes: Annotations, changes: dict[str, Any]) -> Annotations:
    return boxes.changed(options=boxes.options.updated(changes))
