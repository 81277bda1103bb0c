"""Which detector to choose, how surely, and where another is better."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from dashboard.output.text import number, plain_message
from dashboard.output.verdicts import difference_verdict, recommendation
from dashboard.state.view import View, points_of
from metrics.core.estimates import Progress
from metrics.core.families import Families, families_of
from metrics.core.fields import parse_where, where_text
from metrics.core.natural_order import natural_key
from metrics.core.slice_words import slice_words
from metrics.core.uncertainty import Difference
from metrics.detection.comparison.bootstrap import Bootstrap, bootstrap
from metrics.detection.comparison.costs import TradeOff, cost_names, is_speed
from metrics.detection.comparison.history import History
from metrics.detection.comparison.reversals import Reversal, reversals, vanishing_lead
from metrics.detection.subsets.scorers import RANKED_METRICS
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
        """Where families are compared, another seed of the best model is no other model."""
        best, families = self.bootstrap.best, self.whole_families
        seeds = next((runs for runs in families.runs.values() if best in runs), ()) if families else ()
        views = [view for view in self.views if view.model == best or view.model not in seeds]
        return reversals(points_of(views), best, self.bootstrap.metric) if best else []

    @property
    def whole_families(self) -> Families | None:
        """Where there are several, and every model is in one."""
        runs = self.families.runs if self.families else {}
        return self.families if len(runs) > 1 and sum(map(len, runs.values())) == len(self.views) else None

    @cached_property
    def history(self) -> History | None:
        """Where the models have steps."""
        steps = self.views[0].steps
        return History(steps, points_of(self.views), self.bootstrap) if steps else None

    @cached_property
    def families(self) -> Families | None:
        """Where the models' names suggest seeds or folds."""
        members = families_of(self.bootstrap.values)
        return Families.of(self.bootstrap.metric, self.bootstrap.values, members) if members else None

    @property
    def measure(self) -> Message:
        return self.views[0].name_of(self.bootstrap.metric)

    @property
    def costs(self) -> list[str]:
        """The kinds of cost that are known of some model."""
        return cost_names({view.model: view.costs.get(view.model, {}) for view in self.views})

    def trade_off(self, cost: str) -> TradeOff:
        return TradeOff.of(self.bootstrap, self.views[0].costs, cost)

    @cached_property
    def verdict(self) -> Message:
        """One line. Where every model is a run of some family, the choice is between the families."""
        result, families = self.bootstrap, self.whole_families
        name = self.measure
        if families:
            return recommendation(families.means, families.pairs, Message("mean {metric}", metric=name))
        return recommendation(result.values, result.pairs, name)

    @property
    def reversals_title(self) -> Message:
        return Message("Where another model is better than {name}", name=self.bootstrap.best or "")

    @property
    def reversal_rows(self) -> list[list[Message | str]]:
        """A heading, and the weightiest few of each kind. It is empty where the best is never behind."""
        kinds = groupby(self.reversals, key=lambda each: each.kind)
        named = [each for kind, found in kinds for each in list(found)[: NAMED_OF_A_KIND[kind]]]
        best = Message("Value of {name}", name=self.bootstrap.best or "")
        heading: list[Message | str] = [Message("Where"), Message("Better model"), Message("Its value"), best]
        rows: list[list[Message | str]] = [
            [self._place(each), each.rival, number(each.value), number(each.leader_value)] for each in named
        ]
        return [heading, *rows] if rows else []

    @cached_property
    def caveats(self) -> list[Message]:
        """What goes under the table of reversals."""
        lines = list(filter(None, [self._shrinking_lead()]))
        if self.reversals:
            shown = len(self.reversal_rows) - 1
            lines.append(
                Message(
                    "This {count} exception is not tested, and may be chance.",
                    "These {count} exceptions are not tested, and may be chance.",
                    count=shown,
                )
                if shown == len(self.reversals)
                else Message(
                    "These are {shown} of {count} exceptions. They are not tested, and may be chance.",
                    shown=shown,
                    count=len(self.reversals),
                )
            )
        return lines

    def pairs(self, against: str | None = None, *, every: bool = False) -> tuple[Difference, ...]:
        """Of many models, only the pairs of `against` or of the best, unless `every` one is asked for."""
        result = self.bootstrap
        if every or len(result.pairs) <= LISTED_PAIRS:
            return result.pairs
        centre = against or result.best or self.views[0].model
        pairs = result.against(centre)
        return tuple(sorted(pairs, key=lambda pair: natural_key(pair.b if pair.a == centre else pair.a)))

    def sentences(self, pairs: Sequence[Difference]) -> list[Message]:
        return [difference_verdict(pair, self.measure) for pair in pairs]

    @property
    def method(self) -> Message:
        method = Message(
            "From {halves:,} random halves of the images, the same for every model. With one pair, the "
            "difference's interval and p-value need no correction.",
            "From {halves:,} random halves of the images, the same for every model. The differences' "
            "intervals and p-values are corrected for {count} pairs.",
            halves=self.bootstrap.resamples,
            count=len(self.bootstrap.pairs),
        )
        groups = self.bootstrap.groups.message
        return Message("{method} {groups}", method=method, groups=groups) if groups else method

    def family_sentences(self) -> list[Message]:
        assert self.families
        measure = Message("mean {metric}", metric=self.measure)
        method = Message(
            "Families differ by Welch's test, which covers the luck of training on these images."
        )
        tests = [difference_verdict(pair, measure) for pair in self.families.pairs]
        return [*tests, method] if tests else []

    def cost_sentences(self, cost: str, budget: float | None) -> list[Message]:
        trade_off = self.trade_off(cost)
        lines = [
            Message(
                "Best trade-offs, which no model beats in both {metric} and {cost}: {names}.",
                metric=self.measure,
                cost=cost,
                names=examples(trade_off.unbeaten, 12),
            )
        ]
        if lacking := [view.model for view in self.views if view.model not in trade_off.costs]:
            lines.append(Message("These have no {cost}: {names}.", cost=cost, names=examples(lacking, 12)))
        if budget is None:
            return lines
        limit = f"{cost} {'≥' if is_speed(cost) else '≤'} {budget:g}"
        values = {name: self.bootstrap.values[name] for name in trade_off.within(budget)}
        if len(values) > 1:
            choice = recommendation(values, self.bootstrap.pairs, self.measure)
        elif values:
            choice = Message("Choose {name}: no other model keeps to it.", name=next(iter(values)))
        else:
            choice = Message("No model keeps to it.")
        return [Message("Within the budget ({limit}): {choice}", limit=limit, choice=choice), *lines]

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
                "Against {second}, {best} is weakest on images with {slice} ({a} against {b}).",
                best=best,
                second=second,
                slice=slice_words(spot.where),
                a=number(spot.value),
                b=number(spot.baseline_value),
            )
        is_clear = any(pair.is_clear and second in (pair.a, pair.b) for pair in self.bootstrap.against(best))
        if is_clear and (level := vanishing_lead(points[best], points[second], self.bootstrap.metric)):
            return Message(
                "The lead of {best} over {second} all but vanishes on images with {slice} "
                "({a:.3f} against {b:.3f}).",
                best=best,
                second=second,
                slice=slice_words(parse_where([level[0]])),
                a=level[1],
                b=level[2],
            )
        return None

    def _place(self, reversal: Reversal) -> Message:
        values = {"name": reversal.name, "metric": self.views[0].name_of(reversal.metric)}
        if reversal.kind == "size":
            size = self.views[0].protocol.size_band(reversal.name).word
            return Message("{metric} on {size} objects", size=size, **values)
        if reversal.kind == "class":
            return Message("The class “{name}”", **values)
        if reversal.kind == "slice":
            return Message("Images with {name}", name=slice_words(parse_where([reversal.name])))
        if reversal.metric in RANKED_METRICS:
            return self.views[0].name_of(reversal.metric)
        return Message("{metric} at {confidence}", confidence=_confidence(self.views), **values)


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
    made: str | Message = view.at_rules if view.metric in ("ap50_95", "hota") else view.at_iou
    name = Message("mAP") if view.metric == "map" else view.name_of(view.metric)
    if view.classes:
        made = Message("{made} · only {names}", made=made, names=examples(view.classes, 8))
    if view.metric not in RANKED_METRICS:
        made = Message("{made} · {confidence}", made=made, confidence=_confidence(views))
    return Message("{metric} ({made})", metric=name, made=made)


def setting_of(views: Sequence[View]) -> str:
    """The rules and both thresholds of several models, of which only some may have thresholds by class."""
    if len({view.at_both for view in views}) == 1:
        return views[0].at_both
    return f"{views[0].at_iou} · {plain_message(_confidence(views))}"


def history_sentences(history: History) -> list[Message]:
    if history.best is None:
        return [Message("No step scores above 0.")]
    best = {"step": history.steps[history.best], "name": history.best}
    if history.level_with_best or history.undecided:
        lines = [Message("The best step is {step} ({name}).", **best)]
    else:
        lines = [Message("The best step is {step} ({name}), and it clearly beats every other.", **best)]
    if names := history.level_with_best:
        lines.append(
            Message("These are close, and cannot be told from it: {names}.", names=examples(names, 30))
        )
    if names := history.undecided:
        text = examples(names, 30)
        lines.append(
            Message("These are well below it, but the images are too few to be sure: {names}.", names=text)
        )
    if names := history.unplaced:
        text = examples(names, 30)
        lines.append(
            Message("These have no step of their own, and are left out (--steps): {names}.", names=text)
        )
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
    return [*lines, *lost, objects]


def _confidence(views: Sequence[View]) -> Message:
    plain = [view for view in views if not view.point.thresholds]
    if not plain:
        return Message("each class's own confidence")
    if len(plain) < len(views):
        return Message(
            "each class's own confidence, but {value:g} for {names}",
            value=plain[0].confidence,
            names=examples((view.model for view in plain), 5),
        )
    if len({view.confidence for view in views}) > 1:
        return Message("each model's best confidence")
    return Message("confidence {value:g}", value=views[0].confidence)
