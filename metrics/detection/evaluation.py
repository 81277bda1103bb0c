"""One model under one protocol, ready to be asked about any thresholds."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from threading import Lock
from typing import TYPE_CHECKING, Any

import numpy as np

from metrics.core.arrays import Flags, Floats, defined_mean
from metrics.core.curves import Sweep
from metrics.core.display import as_html, shown
from metrics.core.fields import Conditions, Where, conditions_of
from metrics.detection.analysis.image_level import ImageLevel
from metrics.detection.dataset import Dataset
from metrics.detection.iou_result import IouResult
from metrics.detection.matching.best_f1 import PrintedRates, at_smoothed_best_f1
from metrics.detection.matching.matcher import Matcher
from metrics.detection.matching.summary import Summary, class_aps
from metrics.detection.operating_point import OperatingPoint
from metrics.detection.protocols import PROTOCOLS, Protocol
from metrics.detection.rule_notices import rule_notices, still_true
from metrics.detection.subsets.images import image_fields, narrowed
from metrics.detection.summary_rows import COCO_SUMMARY, SummaryRow
from metrics.messages import Notice

if TYPE_CHECKING:
    import pandas as pd

    from metrics.detection.comparison.printed_number import Reproduction

SLIDER_IOUS = np.arange(5, 100, 5) / 100
MATCH_CACHE_BYTES = 48 << 20
"""Every step of the IoU slider for a small set, which many visitors may share; a few for a large one."""


@dataclass(frozen=True)
class Provenance:
    """What a result was made of, so that the dashboard can be opened on it."""

    project: Any = None
    model: str = "model"
    where: Where = ()


class Evaluation:
    """Overlaps are computed once, a match once per IoU, and a confidence is a look-up."""

    def __init__(
        self, dataset: Dataset, protocol: Protocol = PROTOCOLS["coco"], provenance: Provenance | None = None
    ) -> None:
        self.provenance = provenance or Provenance()
        matcher = Matcher(dataset, protocol)
        self._bind(matcher, Summary(matcher), ImageLevel(matcher), np.ones(len(dataset.classes), dtype=bool))

    def _bind(self, matcher: Matcher, summary: Summary, image_level: ImageLevel, selected: Flags) -> None:
        self.matcher, self.summary, self.image_level, self.selected = matcher, summary, image_level, selected
        self.dataset, self.protocol = matcher.dataset, matcher.protocol
        self._recent: dict[float, IouResult] = {}
        self._recent_lock = Lock()

    def __repr__(self) -> str:
        return (
            f"<Evaluation: {self.protocol.name}, {self.geometry}, {len(self.dataset.images):,} images, "
            f"{len(self.classes):,} classes, AP50:95 {shown(self.averages['AP'])}>"
        )

    def _repr_html_(self) -> str:
        import pandas as pd

        return as_html(self, pd.DataFrame([self.protocol_summary]), self.notices)

    def __reduce__(self) -> tuple[Any, ...]:
        # Matches are quicker to find again than to store.
        whole = Evaluation, (self.dataset, self.protocol, self.provenance)
        if self.selected.all():
            return whole
        return _only_classes, (*whole[1], self.classes)

    def at(self, *, iou: float = 0.5, confidence: float = 0.25) -> OperatingPoint:
        """The results at both thresholds, each of which is inclusive."""
        return OperatingPoint(self, iou, confidence)

    def only(self, classes: Iterable[str]) -> Evaluation:
        """The same matching, with means, pooled counts and curves over these classes alone."""
        wanted = {classes} if isinstance(classes, str) else set(classes)
        if unknown := wanted.difference(self.dataset.classes):
            raise ValueError(f"There is no class named {min(unknown)!r}.")
        view = object.__new__(Evaluation)
        view.provenance = self.provenance
        selected = np.array([name in wanted for name in self.dataset.classes], dtype=bool)
        view._bind(self.matcher, self.summary, self.image_level, selected)
        return view

    def where(self, conditions: Conditions = (), /, **values: object) -> Evaluation:
        """The result of a slice's images alone, as in `where(time_of_day="night", scene=["road", "town"])`.

        Values of one field add, and fields narrow. A range of numbers is written `"3..9"`.
        """
        wanted = conditions_of(conditions, values)
        provenance = replace(self.provenance, where=self.provenance.where + wanted)
        result = Evaluation(narrowed(self.dataset, wanted), self.protocol, provenance)
        return result if self.selected.all() else result.only(self.classes)

    @property
    def fields(self) -> dict[str, tuple[str, ...]]:
        """The fields that make useful slices, each with its values."""
        return {field.name: field.values for field in image_fields(self.dataset).useful}

    def matches(self, iou: float) -> IouResult:
        with self._recent_lock:
            found = self._recent.pop(iou, None) or IouResult(self.matcher, iou, self.selected)
            self._recent[iou] = found
            if len(self._recent) > max(2, MATCH_CACHE_BYTES // self._match_bytes):
                del self._recent[next(iter(self._recent))]
        return found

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
    def _match_bytes(self) -> int:
        return 200_000 + 48 * (len(self.matcher.ranking) + len(self.dataset.objects))

    @property
    def classes(self) -> list[str]:
        return [name for name, chosen in zip(self.dataset.classes, self.selected, strict=True) if chosen]

    def largest_classes(self, most: int | None = None) -> list[str]:
        """The selected classes that have the most objects."""
        objects = self.matcher.object_counts * self.selected
        largest = np.argsort(-objects, kind="stable")[:most]
        return [self.dataset.classes[label] for label in largest if objects[label]]

    @property
    def coco(self) -> dict[str, float] | None:
        """COCO's twelve summary numbers, or its ten for keypoints; None under another protocol."""
        return dict(self.protocol_summary) if self.protocol.has_coco_summary else None

    @cached_property
    def protocol_summary(self) -> dict[str, float]:
        """The numbers that the protocol's own tool prints, under its names. No threshold changes them."""
        return {row.name: self.summary_number(row) for row in self.protocol.summary}

    def summary_number(self, row: SummaryRow) -> float:
        if row.is_at_best_f1 and (rates := self.printed_rates):
            return rates.precision if row.quantity == "precision" else rates.recall
        return self.summary.mean(row, self.selected)

    @cached_property
    def printed_rates(self) -> PrintedRates | None:
        """The summary's P and R with the confidence that they are taken at, where it has them."""
        is_printed = any(row.is_at_best_f1 for row in self.protocol.summary)
        return at_smoothed_best_f1(self.matcher, self.selected) if is_printed else None

    @property
    def geometry(self) -> str:
        return self.protocol.geometry

    @cached_property
    def as_boxes(self) -> Evaluation:
        """The same detections and rules, with the boxes scored in place of the shapes."""
        return self.under(self.protocol.for_boxes)

    def under(self, protocol: Protocol) -> Evaluation:
        """The same data and classes by other rules."""
        other = Evaluation(self.dataset, protocol, self.provenance)
        return other if self.selected.all() else other.only(self.classes)

    def reproduce(self, printed: str | float) -> Reproduction:
        """Which protocol, threshold or cap gives a number that another tool printed, such as "0.513".

        It must agree to the last digit given. Print the result, or read its `matches`.
        """
        from metrics.detection.comparison.printed_number import readings_of, reproduce

        return reproduce(str(printed), readings_of(self))

    @cached_property
    def averages(self) -> dict[str, float]:
        """COCO's twelve averages over IoUs and sizes, by this protocol's rules."""
        return {row.name: self.summary_number(row) for row in COCO_SUMMARY}

    @cached_property
    def image_sweep(self) -> Sweep:
        return self.image_level.sweep(self.selected)

    def ap_by_iou(self) -> pd.DataFrame:
        """AP with a row per class and a column per IoU from 0.05 to 0.95."""
        import pandas as pd

        return pd.DataFrame(self._ap_by_iou.T, index=pd.Index(self.classes, name="name"), columns=SLIDER_IOUS)

    def map_by_iou(self) -> pd.Series:
        return self._map_by_iou.copy()

    @cached_property
    def _map_by_iou(self) -> pd.Series:
        import pandas as pd

        means = [defined_mean(row) for row in self._ap_by_iou]
        return pd.Series(means, index=pd.Index(SLIDER_IOUS, name="iou"), name="map")

    @cached_property
    def _ap_by_iou(self) -> Floats:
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


def _only_classes(
    dataset: Dataset, protocol: Protocol, provenance: Provenance, classes: list[str]
) -> Evaluation:
    return Evaluation(dataset, protocol, provenance).only(classes)
