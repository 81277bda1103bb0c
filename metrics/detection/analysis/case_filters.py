"""Narrowing, ordering and grouping a list of cases."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from metrics.core.arrays import Floats, Ints
from metrics.core.natural_order import natural_key
from metrics.detection.analysis.cases import NONE, Cases
from metrics.detection.matching.matcher import Matcher
from metrics.detection.summary_rows import SizeBand
from metrics.detection.tracking.tracks import NO_TRACK, predicted_tracks, true_tracks, videos_of

Order = Literal["worst", "highest", "lowest", "largest", "smallest", "name"]
_ALIKE_FRAMES = 25


@dataclass(frozen=True)
class CaseFilter:
    search: str = ""
    """Part of the image's name, in any case."""
    size: SizeBand | None = None
    """Of the object's box or else the detection's."""
    least_score: float | None = None
    most_score: float | None = None
    """Either leaves out the cases that have no detection."""
    order: Order = "worst"

    def apply(self, cases: Cases, matcher: Matcher) -> Cases:
        names, image = matcher.dataset.images, images_of(cases, matcher)
        area, score = _areas(cases, matcher), np.append(matcher.ranking.score, np.nan)[cases.detections]
        kept = np.ones(len(cases), dtype=bool)
        if self.search:
            kept &= np.array([self.search.casefold() in name.casefold() for name in names], dtype=bool)[image]
        if self.size:
            kept &= (area >= self.size.low) & (area < self.size.high)
        if self.least_score is not None:
            kept &= score >= self.least_score
        if self.most_score is not None:
            kept &= score <= self.most_score
        keys = {"highest": -score, "lowest": score, "largest": -area, "smallest": area}.get(self.order)
        if self.order == "name":
            keys = np.argsort(sorted(range(len(names)), key=lambda at: natural_key(names[at])))[image]
        return cases[kept] if keys is None else cases[kept][np.argsort(keys[kept], kind="stable")]


def images_of(cases: Cases, matcher: Matcher) -> Ints:
    of_objects = np.append(matcher.dataset.objects.image, NONE)[cases.objects]
    return np.maximum(of_objects, np.append(matcher.image, NONE)[cases.detections])


def by_image(cases: Cases, matcher: Matcher, order: Order) -> tuple[Ints, Ints]:
    """The images that have cases, and how many. The worst has the most; else they follow their cases."""
    images, first, counts = np.unique(images_of(cases, matcher), return_index=True, return_counts=True)
    places = np.lexsort((first, -counts * (order == "worst")))
    return images[places], counts[places]


def one_for_each_track(cases: Cases, matcher: Matcher) -> Cases:
    """A video repeats a mistake frame after frame. Without a track, a stretch of frames stands for one."""
    dataset = matcher.dataset
    videos, truth, found = videos_of(dataset), true_tracks(dataset), predicted_tracks(dataset)
    if not (videos and truth):
        return cases
    true = np.append(truth.of_row, NO_TRACK)[cases.objects]
    predicted = np.full(len(cases), NO_TRACK)
    if found:
        own = np.append(found.of_row[matcher.ranking.source], NO_TRACK)[cases.detections]
        predicted = np.where(true == NO_TRACK, own, NO_TRACK)
    is_untracked = (true == NO_TRACK) & (predicted == NO_TRACK)
    stretch = videos.place[images_of(cases, matcher)] // _ALIKE_FRAMES * is_untracked
    first = np.unique(np.column_stack([true, predicted, stretch]), axis=0, return_index=True)[1]
    return cases[np.sort(first)]


def _areas(cases: Cases, matcher: Matcher) -> Floats:
    found = np.append(matcher.dataset.predictions.box_area[matcher.ranking.source], np.nan)[cases.detections]
    return np.where(
        cases.objects == NONE, found, np.append(matcher.dataset.objects.box_area, 0)[cases.objects]
    )
