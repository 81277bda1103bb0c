"""The settings that all detection pages, commands and reports share."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from dashboard.i18n.language import tr
from dashboard.state.project_cache import ProjectCache
from metrics.detection.comparison.models import at_best_f1
from metrics.detection.evaluation import Evaluation
from metrics.detection.operating_point import OperatingPoint
from metrics.detection.protocols import Protocol
from metrics.messages import Notice


@dataclass(frozen=True)
class View:
    """One model of a project, under a protocol and both thresholds."""

    cache: ProjectCache
    model: str
    protocol: Protocol
    iou: float
    confidence: float
    classes: tuple[str, ...] = ()
    """The class filter; empty for all classes."""

    @cached_property
    def evaluation(self) -> Evaluation:
        return self.cache.evaluation(self.model, self.protocol, self.classes)

    @cached_property
    def point(self) -> OperatingPoint:
        return self.evaluation.at(iou=self.iou, confidence=self.confidence)

    @property
    def index(self) -> int:
        """The model's place, which gives it its colour."""
        return list(self.cache.project.models).index(self.model)

    @property
    def among(self) -> list[int] | None:
        """The positions of the filter's classes, or None without a filter."""
        return self.evaluation.selected.nonzero()[0].tolist() if self.classes else None

    def every_model(self) -> list[View]:
        return [self if name == self.model else self.of(name) for name in self.cache.project.models]

    def of(self, model: str) -> View:
        return replace(self, model=model)

    def only(self, name: str) -> View:
        return replace(self, classes=(name,))

    def at_best_f1(self) -> View:
        return replace(self, confidence=at_best_f1(self.evaluation, iou=self.iou).confidence)

    @property
    def at_iou(self) -> str:
        """Says what made a figure that the confidence does not change."""
        return f"{self.protocol.name} · IoU {_threshold(self.iou)}"

    @property
    def at_both(self) -> str:
        return tr("{at_iou} · confidence {value}", at_iou=self.at_iou, value=_threshold(self.confidence))

    @property
    def settings(self) -> dict[str, object]:
        """As the commands' JSON gives them."""
        return {
            "protocol": self.protocol.name,
            "iou": self.iou,
            "confidence": self.confidence,
            "max_detections": self.protocol.max_detections,
        }


def points_of(views: Sequence[View]) -> dict[str, OperatingPoint]:
    return {view.model: view.point for view in views}


def notices_of(views: list[View]) -> list[Notice]:
    """Each notice once. With several models, one that does not hold for all names its model or file."""
    own = [view.point.notices for view in views]
    shared = [notice for notice in own[0] if all(notice in others for others in own)]
    named = [
        notice
        if "file" in notice.values
        else Notice(notice.code, "{model}: {notice}", model=view.model, notice=notice)
        for view, notices in zip(views, own, strict=True)
        for notice in notices
        if notice not in shared
    ]
    return [*shared, *named]


def _threshold(value: float) -> str:
    return f"{value:.2f}" if round(value, 2) == value else f"{value:.6g}"
