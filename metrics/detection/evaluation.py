"""What `metrics.evaluate` gives: a model's result, with the documented methods that lead to its analyses."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from metrics.core import lazy_pandas as pd
from metrics.core.arrays import defined_mean
from metrics.core.display import as_html, shown
from metrics.core.fields import Conditions, conditions_of
from metrics.detection.comparison.printed_number import Reproduction, possible_numbers, reproduce
from metrics.detection.dataset import Dataset
from metrics.detection.model_result import SLIDER_IOUS, ModelResult, Provenance
from metrics.detection.operating_point import OperatingPoint
from metrics.detection.protocols import Protocol
from metrics.detection.subsets.images import narrowed


class Evaluation(ModelResult):
    """One model under one protocol, ready to be asked about any thresholds."""

    def __repr__(self) -> str:
        return (
            f"<Evaluation: {self.protocol.name}, {self.geometry}, {len(self.dataset.images):,} images, "
            f"{len(self.classes):,} classes, AP50:95 {shown(self.averages['AP'])}>"
        )

    def _repr_html_(self) -> str:
        return as_html(self, pd.DataFrame([self.protocol_summary]), self.notices)

    def __reduce__(self) -> tuple[Any, ...]:
        # Matches are quicker to find again than to store.
        whole = Evaluation, (self.dataset, self.protocol, self.provenance)
        if self.selected.all():
            return whole
        return _only_classes, (*whole[1], self.classes)

    def at(self, *, iou: float = 0.5, confidence: float | Mapping[str, float] = 0.25) -> OperatingPoint:
        """The results at both thresholds, each of which is inclusive.

        A mapping gives classes their own confidence, and leaves the others at 0.25. A number is for
        the classes that the option `thresholds` gave none.
        """
        if not isinstance(confidence, Mapping):
            return OperatingPoint(self, iou, confidence)
        thresholds = {str(name): float(value) for name, value in confidence.items()}
        if unknown := thresholds.keys() - self.dataset.classes:
            raise ValueError(f"There is no class named {min(unknown)!r}.")
        return OperatingPoint(self, iou, 0.25, thresholds)

    def where(self, conditions: Conditions = (), /, **values: object) -> Evaluation:
        """The result of a slice's images alone, as in `where(time_of_day="night", scene=["road", "town"])`.

        Values of one field add, and fields narrow. A range of numbers is written `"3..9"`.
        """
        wanted = conditions_of(conditions, values)
        provenance = replace(self.provenance, where=self.provenance.where + wanted)
        result = Evaluation(narrowed(self.dataset, wanted), self.protocol, provenance)
        return result if self.selected.all() else result.only(self.classes)

    def reproduce(self, printed: str | float) -> Reproduction:
        """Which protocol, threshold or cap gives a number that another tool printed, such as "0.513".

        It must agree to the last digit given. Print the result, or read its `matches`.
        """
        return reproduce(str(printed), possible_numbers(self))

    def ap_by_iou(self) -> pd.DataFrame:
        """AP with a row per class and a column per IoU from 0.05 to 0.95."""
        return pd.DataFrame(self.slider_aps.T, index=pd.Index(self.classes, name="name"), columns=SLIDER_IOUS)

    def map_by_iou(self) -> pd.Series:
        return self._map_by_iou.copy()

    @cached_property
    def _map_by_iou(self) -> pd.Series:
        means = [defined_mean(row) for row in self.slider_aps]
        return pd.Series(means, index=pd.Index(SLIDER_IOUS, name="iou"), name="map")


def _only_classes(
    dataset: Dataset, protocol: Protocol, provenance: Provenance, classes: list[str]
) -> Evaluation:
    return Evaluation(dataset, protocol, provenance).only(classes)
