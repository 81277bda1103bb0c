"""Several models' pixels, with their intervals, slices and gate."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import Any

from metrics.core import lazy_pandas as pd
from metrics.core.display import as_html, flat_by_model, shown
from metrics.core.estimates import LEAST_RESAMPLES, Estimates, estimate
from metrics.core.fields import Conditions, Where, conditions_of
from metrics.core.gate import Gate, gate_of
from metrics.core.uncertainty import Difference, Interval, differences
from metrics.messages import InputError, Message, Notice, examples
from metrics.segmentation.conventions import by_convention
from metrics.segmentation.counts import PixelData
from metrics.segmentation.metric_names import metrics_for
from metrics.segmentation.scorer import gate_side, scorer_of
from metrics.segmentation.scores import DEFAULT_THRESHOLD, PixelScores

Thresholds = float | Mapping[str, float] | None
"""One for all models, one for each, or None for each one's best Dice."""


@dataclass(frozen=True, eq=False)
class SegmentationResult:
    data: PixelData
    threshold: Thresholds = DEFAULT_THRESHOLD
    conditions: Where = ()
    inputs: Any = field(default=None, repr=False)
    """The joined masks, from which pictures are made."""
    work: Any = field(default=None, repr=False)
    """What Python loaded, for the dashboard and the export."""
    _estimates: dict[tuple[str, str], Estimates] = field(default_factory=dict, init=False, repr=False)

    def __repr__(self) -> str:
        values = examples(f"{name} {shown(value)}" for name, value in self.values().items())
        return f"<{self.metric} on {len(self.data.images):,} images: {values}>"

    def _repr_html_(self) -> str:
        return as_html(self, self.summary(), self.notices)

    def __getitem__(self, name: str) -> PixelScores:
        for model in self.models:
            if model.name == name:
                return model
        raise InputError(
            Message("There is no model named “{name}”.", name=name),
            Message("Choose from: {names}.", names=examples(self.data.models, 20)),
        )

    @cached_property
    def models(self) -> tuple[PixelScores, ...]:
        def own(name: str) -> float:
            if isinstance(self.threshold, Mapping):
                return self.threshold.get(name, DEFAULT_THRESHOLD)
            return PixelScores(self.data, name).best_threshold if self.threshold is None else self.threshold

        return tuple(PixelScores(self.data, name, own(name)) for name in self.data.models)

    @property
    def is_binary(self) -> bool:
        return len(self.data.classes) == 2

    @property
    def metrics(self) -> tuple[str, ...]:
        """Those that have intervals."""
        return metrics_for(is_binary=self.is_binary)

    @property
    def metric(self) -> str:
        """What ranks the models: the object's Dice where there are two classes, and else mIoU."""
        return self.metrics[0]

    @property
    def notices(self) -> tuple[Notice, ...]:
        rounded = [
            each.name
            for each in self.models
            if each.counts.is_stepped and round(each.threshold, 3) != each.threshold
        ]
        notice = Notice(
            "threshold_rounded",
            "The scores of {names} are held in steps of 0.001, so the threshold is rounded up to a step.",
            names=examples(rounded),
        )
        return (*self.data.notices, *[notice] * bool(rounded), *self.data.groups.notices)

    def at(self, threshold: Thresholds) -> SegmentationResult:
        return replace(self, threshold=threshold)

    def where(self, conditions: Conditions = (), /, **more: object) -> SegmentationResult:
        """A slice alone, such as `where(weather="rain")`."""
        where = conditions_of(conditions, more)
        return replace(self, data=self.data.narrowed(where), conditions=(*self.conditions, *where))

    def only(self, names: Iterable[str]) -> SegmentationResult:
        return replace(self, data=replace(self.data, models={name: self[name].counts for name in names}))

    def values(self, metric: str | None = None) -> dict[str, float]:
        return {each.name: each.summary()[metric or self.metric] for each in self.models}

    def summary(self) -> pd.DataFrame:
        return pd.DataFrame({"model": each.name, **each.summary()} for each in self.models)

    def to_flat_dict(self, prefix: str = "") -> dict[str, float]:
        return flat_by_model({each.name: each.to_flat_dict() for each in self.models}, prefix)

    def estimates(self, name: str, metric: str | None = None) -> Estimates:
        """All models see the same random halves of the images."""
        key = name, metric or self.metric
        if key not in self._estimates:
            self._estimates[key] = estimate(scorer_of(self[name], key[1]), by_class=True)
        return self._estimates[key]

    def intervals(self, metric: str | None = None) -> dict[str, Interval]:
        return {name: self.estimates(name, metric).overall.interval for name in self.data.models}

    def pairs(self, metric: str | None = None) -> tuple[Difference, ...]:
        return differences(
            {
                (a, b): self.estimates(a, metric).overall.minus(self.estimates(b, metric).overall)
                for a, b in combinations(self.data.models, 2)
            }
        )

    def slice_rows(self, name: str, fields: Iterable[str]) -> list[dict[str, Any]]:
        """With the `low` and `high` of the 95% interval of `metric`."""
        model, rows = self[name], []
        scorers = {metric: scorer_of(model, metric) for metric in self.metrics}
        for each in self.data.fields.slices(fields):
            row = {"field": each.field, "value": each.value, "images": int(each.chosen.sum())}
            row |= {metric: float(scorer.values([each.chosen])[0]) for metric, scorer in scorers.items()}
            ends = estimate(scorers[self.metric].within(each.chosen), LEAST_RESAMPLES).overall.interval
            rows.append(row | dict(zip(("low", "high"), ends, strict=True)))
        return rows

    def slices(self, *fields: str) -> pd.DataFrame:
        """A row for each model and each value of each field."""
        return pd.DataFrame(
            {"model": name, **row} for name in self.data.models for row in self.slice_rows(name, fields)
        )

    def gate(
        self,
        baseline: str,
        candidate: str,
        *,
        metric: str | None = None,
        tolerance: float = 0.0,
        by_class: bool = False,
        slice_by: Iterable[str] = (),
        strict: bool = False,
        seed: int = 0,
    ) -> Gate:
        metric = metric or self.metric
        sides = [gate_side(self[name], metric) for name in (baseline, candidate)]
        scorer = sides[0].scorer
        classes = [name for name, images in zip(scorer.classes, scorer.class_images, strict=True) if images]
        slices = self.data.fields.slices([slice_by] if isinstance(slice_by, str) else slice_by)
        checked = classes if by_class and len(classes) > 1 else []
        return gate_of(metric, sides, checked, slices, tolerance=tolerance, strict=strict, seed=seed)

    def model_dicts(self, slice_by: Iterable[str] = ()) -> list[dict[str, Any]]:
        """As `boxscore segment --json` gives them."""
        intervals, fields = self.intervals(), list(slice_by)
        return [
            {**each.to_dict(), "interval": intervals[each.name], "conventions": by_convention(each)}
            | ({"slices": self.slice_rows(each.name, fields)} if fields else {})
            for each in self.models
        ]
