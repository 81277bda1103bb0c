"""One model under one protocol: everything that no threshold changes."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from threading import Condition
from typing import Any, Self

import numpy as np
from cachetools import LRUCache, cached

from metrics.core.arrays import Flags, Floats
from metrics.core.curves import Sweep
from metrics.core.fields import Where
from metrics.detection.analysis.image_level import ImageLevel
from metrics.detection.dataset import Dataset
from metrics.detection.iou_result import IouResult
from metrics.detection.matching.best_f1 import PrintedRates, at_smoothed_best_f1
from metrics.detection.matching.matcher import Matcher
from metrics.detection.matching.summary import SummaryArrays, class_aps
from metrics.detection.protocols import PROTOCOLS, Protocol
from metrics.detection.rule_notices import rule_notices, still_true
from metrics.detection.subsets.images import image_fields
from metrics.detection.summary_rows import COCO_SUMMARY, SummaryRow
from metrics.messages import Notice

SLIDER_IOUS = np.arange(5, 100, 5) / 100
MATCH_CACHE_BYTES = 48 << 20
"""Every step of the IoU slider for a small set, which many visitors may share; a few for a large one."""


@dataclass(frozen=True)
class Provenance:
    """What a result was made of, so that the dashboard can be opened on it."""

    project: Any = None
    model: str = "model"
    where: Where = ()


class ModelResult:
    """Overlaps are computed once, and a match once per IoU. Means cover the `selected` classes."""

    def __init__(
        self, dataset: Dataset, protocol: Protocol = PROTOCOLS["coco"], provenance: Provenance | None = None
    ) -> None:
        self.provenance = provenance or Provenance()
        matcher = Matcher(dataset, protocol)
        self._bind(
            matcher, SummaryArrays(matcher), ImageLevel(matcher), np.ones(len(dataset.classes), dtype=bool)
        )

    def _bind(
        self, matcher: Matcher, summary: SummaryArrays, image_level: ImageLevel, selected: Flags
    ) -> None:
        self.matcher, self.summary, self.image_level, self.selected = matcher, summary, image_level, selected
        self.dataset, self.protocol = matcher.dataset, matcher.protocol
        self._match_bytes = 200_000 + 48 * (len(matcher.ranking) + len(self.dataset.objects))
        self._recent: LRUCache[Any, IouResult] = LRUCache(max(2, MATCH_CACHE_BYTES // self._match_bytes))
        remembered = cached(self._recent, condition=Condition())
        self.matches = remembered(partial(IouResult, matcher, selected=selected))
        """Gives the match at an IoU."""

    def only(self, classes: Iterable[str]) -> Self:
        """The same matching, with means, pooled counts and curves over these classes alone."""
        wanted = {classes} if isinstance(classes, str) else set(classes)
        if unknown := wanted.difference(self.dataset.classes):
            raise ValueError(f"There is no class named {min(unknown)!r}.")
        view = object.__new__(type(self))
        view.provenance = self.provenance
        selected = np.array([name in wanted for name in self.dataset.classes], dtype=bool)
        view._bind(self.matcher, self.summary, self.image_level, selected)
        return view

    def under(self, protocol: Protocol) -> Self:
        """The same data and classes by other rules."""
        other = type(self)(self.dataset, protocol, self.provenance)
        return other if self.selected.all() else other.only(self.classes)

    @cached_property
    def as_boxes(self) -> Self:
        """The same detections and rules, with the boxes scored in place of the shapes."""
        return self.under(self.protocol.for_boxes)

    @property
    def classes(self) -> list[str]:
        return [name for name, chosen in zip(self.dataset.classes, self.selected, strict=True) if chosen]

    def largest_classes(self, most: int | None = None) -> list[str]:
        """The selected classes that have the most objects."""
        objects = self.matcher.object_counts * self.selected
        largest = np.argsort(-objects, kind="stable")[:most]
        return [self.dataset.classes[label] for label in largest if objects[label]]

    @property
    def fields(self) -> dict[str, tuple[str, ...]]:
        """The fields that make useful slices, each with its values."""
        return {field.name: field.values for field in image_fields(self.dataset).useful}

    @property
    def geometry(self) -> str:
        return self.protocol.geometry

    @property
    def counted_objects(self) -> int:
        """Of all classes, whatever is selected."""
        return int(self.matcher.object_counts.sum())

    @property
    def ignored_objects(self) -> int:
        """The crowds, difficult objects and regions that the protocol does not count."""
        return len(self.dataset.objects) - self.counted_objects

    @property
    def nbytes(self) -> int:
        """An upper estimate of the memory held beside the dataset, for caches that are bounded by bytes."""
        return self.matcher.nbytes + len(self._recent) * self._match_bytes

    @property
    def coco(self) -> dict[str, float] | None:
        """COCO's twelve summary numbers, or its ten for keypoints; None under another protocol."""
        return dict(self.protocol_summary) if self.protocol.has_coco_summary else None

    @cached_property
    def protocol_summary(self) -> dict[str, float]:
        """The numbers that the protocol's own tool prints, under its names. No threshold changes them."""
        return {row.name: self.summary_number(row) for row in self.protocol.summary}

    @cached_property
    def averages(self) -> dict[str, float]:
        """COCO's twelve averages over IoUs and sizes, by this protocol's rules."""
        return {row.name: self.summary_number(row) for row in COCO_SUMMARY}

    def summary_number(self, row: SummaryRow) -> float:
        if row.is_at_best_f1 and (rates := self.printed_rates):
            return rates.precision if row.quantity == "precision" else rates.recall
        return self.summary.mean(row, self.selected)

    def ap_of_size(self, band: str) -> float:
        return self.summary_number(SummaryRow(band, size=band))

    @cached_property
    def printed_rates(self) -> PrintedRates | None:
        """The summary's P and R with the confidence that they are taken at, where it has them."""
        is_printed = any(row.is_at_best_f1 for row in self.protocol.summary)
        return at_smoothed_best_f1(self.matcher, self.selected) if is_printed else None

    @cached_property
    def image_sweep(self) -> Sweep:
        return self.image_level.sweep(self.selected)

    @cached_property
    def slider_aps(self) -> Floats:
        """Shape (`SLIDER_IOUS`, selected classes)."""
        aps = np.array(
            [class_aps(self.matcher, self.matcher.match(iou))[self.selected] for iou in SLIDER_IOUS]
        )
        return aps if self.dataset.has_scores else aps * np.nan

    @property
    def notices(self) -> tuple[Notice, ...]:
        """What reading the files and applying the protocol brought up."""
        read = (notice for notice in self.dataset.notices if still_true(notice, self.protocol))
        return (*read, *self.protocol_notices)

    @cached_property
    def protocol_notices(self) -> tuple[Notice, ...]:
        return tuple(rule_notices(self.matcher))
