"""Images that arrive a batch at a time, and the project that they make together."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from metrics.messages import InputError, Message, Notice
from metrics.options import Options
from metrics.project.loader import load_project
from metrics.readers.detection.arrays.array_entry import ArrayEntry, is_image_entry
from metrics.readers.detection.arrays.arrays import read_entries
from metrics.readers.detection.arrays.library_objects import unwrapped
from metrics.readers.detection.boxes.annotations import Annotations
from metrics.readers.detection.boxes.request import Request
from metrics.readers.detection.boxes.values import LARGEST_NUMBER
from metrics.readers.detection.reading import read_models
from metrics.tasks.detection.project import Project


@dataclass(frozen=True, eq=False)
class ImagePair:
    target: ArrayEntry
    output: ArrayEntry
    dropped: int
    """How many of its detections had a number that is not finite."""
    notices: tuple[Notice, ...] = ()


def read_batch(targets: Any, outputs: Any, options: Options) -> list[ImagePair]:
    truth, skipped = _entries(targets, Request("the truth", options.for_truth(), True))
    found, more = _entries(outputs, Request("the detections", options, False))
    if len(truth) != len(found):
        raise InputError(
            Message(
                "The batch has {count} target, and its list of outputs has {outputs}.",
                "The batch has {count} targets, and its list of outputs has {outputs}.",
                count=len(truth),
                outputs=len(found),
            ),
            Message("Give one of each for every image, in the same order."),
        )
    pairs = []
    for target, output in zip(truth, found, strict=True):
        is_usable = np.abs(output.boxes).max(axis=1) < LARGEST_NUMBER
        if "scores" in output.columns:
            is_usable &= np.isfinite(output.columns["scores"])
        dropped = len(is_usable) - int(np.count_nonzero(is_usable))
        pairs.append(
            ImagePair(target, output.take(is_usable) if dropped else output, dropped, (*skipped, *more))
        )
    return pairs


def project_of(pairs: Sequence[ImagePair], options: Options) -> Project:
    """Where `load_project` would ask or refuse because of the detections, they are scored as they are."""
    pairs, notices = _without_repeats(pairs)
    if dropped := sum(pair.dropped for pair in pairs):
        notices.append(
            Notice(
                "not_finite",
                "{count:,} detection with a number that is not finite is left out.",
                "{count:,} detections with a number that is not finite are left out.",
                count=dropped,
            )
        )
    notices += dict.fromkeys(notice for pair in pairs for notice in pair.notices)
    truth = read_models([pair.target for pair in pairs], options.for_truth(), is_truth=True)[""]
    model = read_models([pair.output for pair in pairs], options)[""]
    # The two sides of a batch belong together by position, whatever the outputs call their images.
    model = model.changed(images=truth.images).hinted(is_unnamed=True).noting(*notices)
    try:
        return load_project(truth, [model], options)
    except InputError as error:
        as_given = Notice(
            "scored_as_given", "The detections are scored as they are. {error}", error=error.as_message()
        )
        stated = as_they_are(options)
        return load_project(truth, [_harmless(model, truth, stated.box_format).noting(as_given)], stated)


def as_they_are(options: Options) -> Options:
    """With every choice that could be questioned made as arrays usually mean it."""
    usual = Options(
        box_format="xyxy", truth_box_format="xyxy", box_scale="pixels", class_offset=0, image_offset=0
    )
    kept = {"copies": "keep", "truth_copies": "keep", "crowds": "ignored", "similar_classes": "apart"}
    return usual.updated({**kept, "score_images": "all", **options.given})


def _entries(given: Any, request: Request) -> tuple[list[ArrayEntry], tuple[Notice, ...]]:
    given = unwrapped(given)
    batch = [given] if isinstance(given, Mapping) and is_image_entry(given) else given
    if not isinstance(batch, Mapping | list | tuple):
        raise TypeError(f"A batch is a list with an entry for each image, not a {type(given).__name__}.")
    entries = read_entries(request.name, batch, request)
    return entries, request.rejects.settle(skip=request.options.skip_invalid, left=1)


def _without_repeats(pairs: Sequence[ImagePair]) -> tuple[list[ImagePair], list[Notice]]:
    """A padded sampler repeats an image with the same objects. An id that comes with others names nothing."""
    distinct: dict[object, ImagePair] = {}
    for pair in pairs:
        image, boxes, labels = pair.target.image, pair.target.boxes, pair.target.labels
        key = (
            (image.name, image.id, boxes.tobytes(), tuple(labels.tolist())) if image.title else len(distinct)
        )
        distinct.setdefault(key, pair)
    kept = list(distinct.values())
    names = [pair.target.image[:2] for pair in kept if pair.target.image.title]
    if len(set(names)) == len(names):
        return kept, []
    notice = Notice(
        "image_ids_reused",
        "Images with different objects share an id, so all are counted, and numbered as they came.",
    )
    return [
        replace(pair, target=replace(pair.target, image=pair.target.image._replace(name=None, id=None)))
        for pair in pairs
    ], [notice]


def _harmless(model: Annotations, truth: Annotations, layout: str) -> Annotations:
    """In the truth's units, with each inverted box shrunk to a line, which matches nothing."""
    numbers = model.numbers.copy()
    numbers[:, 2:] = np.maximum(numbers[:, 2:], 0 if layout.endswith("wh") else numbers[:, :2])
    if truth.is_normalised and model.is_normalised:
        numbers = numbers.clip(-1, 2)
    return model.changed(numbers=numbers).hinted(normalised=truth.is_normalised and model.is_normalised)
