"""The settings that all detection pages, commands and reports share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypedDict

from dashboard.i18n.language import tr, translate
from dashboard.state.project_cache import ProjectCache
from dashboard.state.query import (
    LARGEST,
    NotHere,
    Query,
    count,
    goal_from_query,
    goal_to_query,
    number,
    number_text,
    score_range,
    text,
    texts,
    where_from_query,
)
from metrics.core.fields import Where, scope_of, where_json
from metrics.core.groups import Groups
from metrics.core.slice_words import slice_words
from metrics.core.thresholds import BEST_F1, Goal, GoalKind
from metrics.core.unique_names import shortened
from metrics.detection.comparison.costs import Costs, cost_names
from metrics.detection.comparison.models import at_best_f1
from metrics.detection.comparison.steps import steps_of
from metrics.detection.evaluation import Evaluation
from metrics.detection.geometry.choice import default_geometry, default_protocol, geometries_of
from metrics.detection.geometry.registry import GEOMETRIES
from metrics.detection.operating_point import OperatingPoint
from metrics.detection.protocols import PROTOCOLS, Protocol, checked_sigmas, protocol_named
from metrics.detection.rule_notices import still_true
from metrics.detection.subsets.images import groups_of, image_fields
from metrics.detection.subsets.scorers import Metric, metric_name, metrics_of
from metrics.detection.tracking.tracks import are_trackers
from metrics.messages import Message, Notice
from metrics.tasks.detection.project import Project


class Scale(TypedDict):
    low: float
    high: float
    step: float
    default: float


IOU_SCALE = Scale(low=0.05, high=0.95, step=0.01, default=0.5)
IOU_STEPS = tuple(step / 100 for step in range(5, 96))
GOALS: tuple[GoalKind, ...] = ("f_beta", "precision", "recall", "false_positives", "cost", "count")

CHANGES = ("fixed", "broken", "new_alarms")
"""The gallery's lists that set a model against a baseline."""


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
    goal: Goal = BEST_F1
    """What the advised confidence should achieve."""
    where: Where = ()
    """The slice; empty for all images."""
    metric: Metric = "map"
    """What models are ranked and tested by."""
    baseline: str = ""
    """The model that others are set against, where one has been chosen."""
    cost: str = ""
    budget: float | None = None
    """Of that kind of cost, or else of the first."""
    uses_thresholds: bool = True
    """Whether the classes that the project gives their own confidence keep it."""

    @classmethod
    def from_query(cls, cache: ProjectCache, query: Query) -> View:
        """The view that a URL names. Nonsense gives a default; an absent model or class raises `NotHere`."""
        model = text(query, "model") or next(iter(cache.project.models))
        if model not in cache.project.models:
            raise NotHere("model", model)
        classes = tuple(dict.fromkeys(filter(None, texts(query, "classes"))))
        if classes and (absent := set(classes).difference(class_names(cache))):
            raise NotHere("classes", min(absent))
        protocol = _protocol(cache, query)
        usual = usual_metric(cache.project, protocol)
        return cls(
            cache,
            model,
            protocol,
            iou=_on_scale(query, "iou", IOU_SCALE),
            confidence=_on_scale(query, "confidence", confidence_scale(cache)),
            classes=classes,
            goal=goal_from_query(query, GOALS),
            where=where_from_query(query, image_fields(cache.project.models[model])),
            cost=text(query, "cost"),
            budget=budget if (budget := number(query, "budget", -1, -1, LARGEST)) >= 0 else None,
            baseline=text(query, "baseline") if text(query, "baseline") in cache.project.models else "",
            metric=next(
                (each for each in metrics_of(cache.project.models.values()) if each == text(query, "metric")),
                usual,
            ),
            uses_thresholds=not _lists_changes_at_one_confidence(query),
        )

    def to_query(self) -> dict[str, str | list[str]]:
        """What `from_query` turns back into this view."""
        return {
            "model": self.model,
            "protocol": self.protocol.name,
            "geometry": self.protocol.geometry,
            "sigmas": ",".join(map(repr, self.protocol.sigmas)),
            "max_detections": str(self.protocol.max_detections or 0),
            "iou": number_text(self.iou),
            "confidence": number_text(self.confidence),
            "classes": list(self.classes),
            "where": list(map(scope_of, self.where)),
            "metric": self.metric,
            "baseline": self.baseline,
            "cost": self.cost,
            "budget": "" if self.budget is None else number_text(self.budget),
            **goal_to_query(self.goal),
        }

    @cached_property
    def evaluation(self) -> Evaluation:
        return self.cache.evaluation(self.model, self.protocol, self.classes, self.where)

    @cached_property
    def point(self) -> OperatingPoint:
        return self.point_of(self.evaluation)

    def point_of(self, evaluation: Evaluation) -> OperatingPoint:
        """Another evaluation of this model, at the same thresholds."""
        thresholds = self.evaluation.dataset.thresholds if self.uses_thresholds else {}
        return OperatingPoint(evaluation, self.iou, self.confidence, thresholds)

    @property
    def metrics(self) -> tuple[Metric, ...]:
        """Those that all models have."""
        return metrics_of(self.cache.project.models.values())

    @property
    def groups(self) -> Groups:
        return groups_of(self.evaluation.dataset)

    @property
    def costs(self) -> Costs:
        return self.cache.project.options.costs or {}

    def budget_for(self, cost: str) -> float | None:
        names = cost_names(self.costs)
        return self.budget if cost == (self.cost if self.cost in names else names[0]) else None

    @property
    def given_steps(self) -> Mapping[str, int]:
        return self.cache.project.options.steps

    @property
    def steps(self) -> dict[str, int]:
        """Empty unless the models are the checkpoints of one run."""
        return steps_of(self.cache.project.models, self.given_steps)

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

    def narrowed(self, where: Where) -> View:
        """To a slice of this view's images. Its values replace those of the same fields, which would add."""
        return replace(self, where=(*(each for each in self.where if each[0] not in dict(where)), *where))

    def at_best_f1(self) -> View:
        """At the shortest number that keeps the same detections, so that it can be shown and typed."""
        best = at_best_f1(self.evaluation, iou=self.iou)
        confidence = best.matches.sweep.shortest_threshold(best.confidence)
        return replace(self, confidence=confidence, uses_thresholds=False)

    def at_one_confidence(self) -> View:
        """For a chart along the scores: a lone class's own threshold, and else the slider's."""
        own, classes = self.point.thresholds, self.evaluation.classes
        confidence = own.get(classes[0], self.confidence) if len(classes) == 1 else self.confidence
        return replace(self, confidence=confidence, uses_thresholds=False) if own else self

    def at_any_score(self) -> View:
        return replace(self, confidence=confidence_scale(self.cache)["low"], uses_thresholds=False)

    @property
    def at_rules(self) -> str:
        """Says what made a figure that neither threshold changes."""
        geometry = self.protocol.geometry if self.protocol.scores_shapes else ""
        return " · ".join(filter(None, (self.protocol.name, geometry, self.slice_title)))

    @property
    def at_iou(self) -> str:
        """Says what made a figure that the confidence does not change."""
        return f"{self.at_rules} · {self.protocol.overlap_name} {_threshold(self.iou)}"

    @property
    def threshold_title(self) -> str:
        return GEOMETRIES[self.protocol.geometry].measure.threshold_title.render(translate)

    @property
    def slice_title(self) -> str:
        return slice_words(self.where).render(translate)

    def name_of(self, metric: str) -> Message:
        return metric_name(metric, self.protocol, self.iou)

    @property
    def map_title(self) -> str:
        return self.name_of("map").render(translate)

    @property
    def short_name(self) -> str:
        """The model's name where there is little room, unlike that of any other."""
        return shortened(self.cache.project.models)[self.model]

    @property
    def at_both(self) -> str:
        if self.point.thresholds:
            return tr("{at_iou} · confidence by class", at_iou=self.at_iou)
        return tr("{at_iou} · confidence {value}", at_iou=self.at_iou, value=_threshold(self.confidence))

    @property
    def settings(self) -> dict[str, object]:
        """As the commands' JSON gives them."""
        return {
            "protocol": self.protocol.name,
            "geometry": self.protocol.geometry,
            **({"sigmas": list(self.protocol.sigmas)} if self.protocol.sigmas else {}),
            "iou": self.iou,
            "confidence": self.confidence,
            "max_detections": self.protocol.max_detections,
            "where": where_json(self.where),
            "group_by": self.groups.field or None,
        }


def usual_metric(project: Project, benchmark: Protocol | None = None) -> Metric:
    """What models are ranked by unless another is chosen: mAP, or a benchmark's own. AP needs scores."""
    if benchmark and are_trackers(project.models.values()):
        return "hota"
    if not all(each.has_scores for each in project.models.values()):
        return "f1"
    return benchmark.main_metric if benchmark else "map"


def notices_in_force(cache: ProjectCache, query: Query) -> list[Notice]:
    """What reading brought up, less what the view's geometry and rules make untrue."""
    protocol = _protocol(cache, query)
    return [notice for notice in cache.project.notices if still_true(notice, protocol)]


def _lists_changes_at_one_confidence(query: Query) -> bool:
    switches = (text(query, key).lower() in ("true", "1") for key in ("any_score", "own_best"))
    return text(query, "show") in CHANGES and any(switches)


def _protocol(cache: ProjectCache, query: Query) -> Protocol:
    datasets, name, geometry = cache.project.models.values(), text(query, "protocol"), text(query, "geometry")
    try:
        sigmas = checked_sigmas(text(query, "sigmas"))
    except ValueError:
        sigmas = ()
    return protocol_named(
        name if name in PROTOCOLS else default_protocol(datasets),
        count(query, "max_detections"),
        geometry if geometry in geometries_of(datasets) else default_geometry(datasets),
        sigmas,
    )


def class_names(cache: ProjectCache) -> dict[str, str]:
    """The classes of all models, each under its own name."""
    return {name: name for dataset in cache.project.models.values() for name in dataset.classes}


def confidence_scale(cache: ProjectCache) -> Scale:
    extremes = [end for dataset in cache.project.models.values() for end in dataset.score_extremes]
    low, high, step = score_range(min(extremes), max(extremes))
    # A tracker has chosen its boxes already, and its benchmarks keep them all.
    return Scale(
        low=low, high=high, step=step, default=low if are_trackers(cache.project.models.values()) else 0.25
    )


def _on_scale(query: Query, key: str, scale: Scale) -> float:
    return number(query, key, scale["default"], scale["low"], scale["high"])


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
    return f"{value:.2f}" if round(value, 2) == value else number_text(value)
