"""Which detector leads in the chosen metric, how surely, and where it does not."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import groupby

from dashboard.output.text import number
from dashboard.output.verdicts import difference_verdict, ranking_verdict
from dashboard.state.view import View, points_of
from metrics.core.fields import where_text
from metrics.core.natural_order import natural_key
from metrics.core.uncertainty import Difference
from metrics.detection.comparison.bootstrap import Bootstrap, bootstrap
from metrics.detection.comparison.history import History, steps_of
from metrics.detection.comparison.reversals import Reversal, reversals, vanishing_lead
from metrics.detection.subsets.estimates import Progress
from metrics.detection.subsets.scorers import METRIC_NAMES, RANKED_METRICS
from metrics.detection.subsets.weak_spots import weak_spots
from metrics.messages import Message, examples

LISTED_PAIRS = 6
NAMED_OF_A_KIND = {"metric": 4, "size": 1, "class": 2, "slice": 2}


@dataclass(frozen=True, eq=False)
class Standings:
    views: Sequence[View]
    bootstrap: Bootstrap

    @cached_property
    def reversals(self) -> list[Reversal]:
        best = self.bootstrap.best
        return reversals(points_of(self.views), best, self.bootstrap.metric) if best else []

    @cached_property
    def history(self) -> History | None:
        """Where the models' names count steps."""
        points = points_of(self.views)
        return History(steps, points, self.bootstrap) if (steps := steps_of(points)) else None

    @cached_property
    def verdict(self) -> Message:
        result = self.bootstrap
        lead = ranking_verdict(result.values, result.pairs, measure_of(self.views))
        if shrinks := self._shrinking_lead():
            lead = Message("{lead} {shrinks}", lead=lead, shrinks=shrinks)
        if not self.reversals:
            return lead
        named, rest = [], 0
        for kind, group in groupby(self.reversals, key=lambda each: each.kind):
            found = list(group)
            named += found[: NAMED_OF_A_KIND[kind]]
            rest += len(found[NAMED_OF_A_KIND[kind] :])
        leads = [
            Message(
                "{rival} is ahead {places}",
                rival=rival,
                places=_listed([self._place(each) for each in named if each.rival == rival]),
            )
            for rival in dict.fromkeys(each.rival for each in named)
        ]
        if rest:
            leads.append(
                Message(
                    "{count} more size, class or slice reverses too",
                    "{count} more sizes, classes or slices reverse too",
                    count=rest,
                )
            )
        joined = reduce(lambda a, b: Message("{a}; {b}", a=a, b=b), leads)
        return Message("{lead} But {reversals}.", lead=lead, reversals=joined)

    def pairs(self, against: str | None = None, *, every: bool = False) -> tuple[Difference, ...]:
        """Of many models, only the pairs of `against` or of the best, unless `every` one is asked for."""
        result = self.bootstrap
        if every or len(result.pairs) <= LISTED_PAIRS:
            return result.pairs
        centre = against or result.best or self.views[0].model
        pairs = result.against(centre)
        return tuple(sorted(pairs, key=lambda pair: natural_key(pair.b if pair.a == centre else pair.a)))

    def sentences(self, pairs: Sequence[Difference]) -> list[Message]:
        return [difference_verdict(pair, METRIC_NAMES[self.bootstrap.metric]) for pair in pairs]

    @property
    def method(self) -> Message:
        return Message(
            "From {halves:,} random halves of the images, the same for every model. With one pair, the "
            "difference's interval and p-value need no correction.",
            "From {halves:,} random halves of the images, the same for every model. The differences' "
            "intervals and p-values are corrected for {count} pairs.",
            halves=self.bootstrap.resamples,
            count=len(self.bootstrap.pairs),
        )

    def _shrinking_lead(self) -> Message | None:
        """A slice where the best model does much worse against the next than it does elsewhere."""
        best, points = self.bootstrap.best, points_of(self.views)
        others = {name: value for name, value in self.bootstrap.values.items() if name != best and value > 0}
        if not (best and others):
            return None
        second = max(others, key=others.__getitem__)
        for spot in weak_spots(points[best], self.bootstrap.metric, baseline=points[second], most=1):
            if where_text(spot.where) in {reversal.name for reversal in self.reversals}:
                continue
            return Message(
                "Against {second} it is weakest where {slice} ({a} against {b}).",
                second=second,
                slice=where_text(spot.where),
                a=number(spot.value),
                b=number(spot.baseline_value),
            )
        is_clear = any(pair.is_clear and second in (pair.a, pair.b) for pair in self.bootstrap.against(best))
        if is_clear and (level := vanishing_lead(points[best], points[second], self.bootstrap.metric)):
            return Message(
                "Its lead over {second} all but vanishes where {slice} ({a:.3f} against {b:.3f}).",
                second=second,
                **dict(zip(("slice", "a", "b"), level, strict=True)),
            )
        return None

    def _place(self, reversal: Reversal) -> Message:
        values = {
            "name": reversal.name,
            "metric": METRIC_NAMES[reversal.metric],
            "gap": Message("{a} against {b}", a=number(reversal.value), b=number(reversal.leader_value)),
        }
        if reversal.kind == "size":
            size = self.views[0].protocol.size_band(reversal.name).word
            return Message("on {size} objects ({metric} {gap})", size=size, **values)
        if reversal.kind == "class":
            return Message("on the class “{name}” ({gap})", **values)
        if reversal.kind == "slice":
            return Message("where {name} ({gap})", **values)
        if reversal.metric == "ap50_95":
            return Message("over IoUs up to 0.95 ({metric} {gap})", **values)
        if reversal.metric == "map":
            return Message("in {metric} ({gap})", **values)
        return Message("in {metric} at {confidence} ({gap})", confidence=_confidence(self.views), **values)


def standings(
    views: Sequence[View], *, resamples: int | None = None, seed: int = 0, progress: Progress | None = None
) -> Standings:
    points, metric = points_of(views), views[0].metric
    return Standings(
        views,
        bootstrap(points, metric=metric, resamples=resamples, seed=seed, by_class=True, progress=progress),
    )


def measure_of(views: Sequence[View]) -> Message:
    """The chosen metric, with everything that it depends on."""
    view = views[0]
    made: str | Message = view.at_rules if view.metric == "ap50_95" else view.at_iou
    if view.metric not in RANKED_METRICS:
        made = Message("{made} · {confidence}", made=made, confidence=_confidence(views))
    return Message("{metric} ({made})", metric=METRIC_NAMES[view.metric], made=made)


def history_sentences(history: History) -> list[Message]:
    if history.best is None:
        return [Message("No step scores above 0.")]
    best = {"step": history.steps[history.best], "name": history.best}
    if level := [history.steps[name] for name in history.level_with_best]:
        first = Message(
            "The best step is {step} ({name}). These cannot be told from it: {steps}.",
            steps=examples(level, 30),
            **best,
        )
    else:
        first = Message("The best step is {step} ({name}), and it clearly beats every other.", **best)
    lost = [
        Message(
            "“{name}” was learnt and then lost: {best:.3f} at step {step}, and {last:.3f} at the last.",
            step=history.steps[each.best_model],
            **vars(each),
        )
        for each in history.lost_classes[:10]
    ]
    objects = Message(
        "{count:,} object was found at two steps in a row, and missed at the last.",
        "{count:,} objects were found at two steps in a row, and missed at the last.",
        count=len(history.lost_objects),
    )
    return [first, *lost, objects]


def _confidence(views: Sequence[View]) -> Message:
    if len({view.confidence for view in views}) > 1:
        return Message("each model's best confidence")
    return Message("confidence {value:g}", value=views[0].confidence)


def _listed(parts: Sequence[Message]) -> Message:
    return reduce(lambda a, b: Message("{first}, {second}", first=a, second=b), parts)
