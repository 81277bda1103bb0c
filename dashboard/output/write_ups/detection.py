"""What there is to say of detectors."""

from __future__ import annotations

import math
import weakref
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache, partial
from threading import Lock
from typing import Any

from cachetools import LRUCache, cached

from dashboard.i18n.language import tr, translate
from dashboard.output.answer import plain_answer
from dashboard.output.column_titles import heading
from dashboard.output.figures import comparison, detection
from dashboard.output.figures.estimates import cost_figure, standings_figure
from dashboard.output.pictures.outcomes import worst_cards
from dashboard.output.pictures.side_by_side import example_images
from dashboard.output.standings import Standings, setting_of
from dashboard.output.tables.slices import BY_CLASS, slices_table
from dashboard.output.text import plain_message
from dashboard.output.write_ups import tracking, wording
from dashboard.state.view import View, notices_of
from dashboard.write_up import Breakdown, Brief, Quantity, Score, WriteUp, chosen_among
from metrics.core.estimates import LEAST_RESAMPLES, estimate
from metrics.core.families import Families
from metrics.core.slice_words import field_words, value_words
from metrics.core.uncertainty import NO_INTERVAL, Interval
from metrics.core.unique_names import unlike_any
from metrics.detection.analysis.findings import findings
from metrics.detection.comparison.costs import is_speed
from metrics.detection.geometry.registry import GEOMETRIES
from metrics.detection.subsets.scorers import METRICS, RANKED_METRICS, TRACK_METRICS, scorer_of
from metrics.detection.summary_rows import COCO_SUMMARY
from metrics.messages import Message, examples

PICTURES, WEAK_SPOTS = 4, 3
MATRIX_CLASSES, WIDE_MATRIX_CLASSES = 6, 14
_AT_IOU = {"ap50": 0.5, "ap75": 0.75}
_COUNTS: dict[str, Any] = {"tp": 1, "fp": -1, "fn": -1}


@dataclass(frozen=True, kw_only=True)
class _PlacedView(View):
    """One of a choice of the project's models. Its place among those gives it its colour."""

    place: int

    @property
    def index(self) -> int:
        return self.place


def chosen_views(view: View, models: Sequence[str]) -> list[View]:
    settings = {each.name: getattr(view, each.name) for each in fields(View) if each.name != "model"}
    names = chosen_among(view.cache.project.models, models, "model")
    return [_PlacedView(**settings, model=name, place=place) for place, name in enumerate(names)]


def detection_write_up(standings: Standings, seed: int = 0) -> WriteUp:
    """`seed` is that of the standings."""
    views = {view.model: view for view in standings.views}
    first, best = standings.views[0], views[_recommended(standings)]
    rows = {
        row.name: row
        for row in (first.protocol.summary if len(first.protocol.summary) > 1 else COCO_SUMMARY)
        if row.quantity != "ap" or row.size or row.frequency
    }
    costs = {unlike_any(cost, {*METRICS, *_AT_IOU, *_COUNTS, *rows}): cost for cost in standings.costs}
    titles = {key: heading(key) for key in (*first.metrics, *_AT_IOU)} | {"map": f"mAP@{first.iou:g}"}
    titles |= {key: plain_message(first.name_of(key)) for key in METRICS if titles[key] == key}
    quantities = {key: Quantity(title) for key, title in titles.items()}
    quantities |= {name: Quantity(name) for name in rows}
    quantities |= {key: Quantity(heading(key), better, is_share=False) for key, better in _COUNTS.items()}
    tracked = tracking.quantities(first)
    quantities |= tracked
    quantities |= {key: Quantity(cost, 1 if is_speed(cost) else -1, False) for key, cost in costs.items()}

    def value(model: str, key: str) -> float:
        view = views[model]
        if key in costs:
            return view.costs.get(model, {}).get(costs[key], math.nan)
        if key in rows:
            return view.evaluation.summary_number(rows[key])
        if key in tracked:
            return float(view.point.tracking[key])
        if key in _COUNTS:
            return float(getattr(view.point.counts, key))
        if key == first.metric:
            return standings.bootstrap.values[model]
        view = _ranking_by(view, key)
        return scorer_of(view.point, view.metric).whole[0]

    def interval(model: str, key: str) -> Interval:
        if key == first.metric:
            return standings.bootstrap.intervals[model]
        if key not in titles:
            return NO_INTERVAL
        return _interval(_ranking_by(views[model], key), standings.bootstrap.resamples, seed)

    def setting_for(keys: Sequence[str]) -> str:
        at_thresholds = set(keys).difference(("ap50_95", *_AT_IOU, *rows, *costs))
        if at_thresholds - {"map"}:
            return _results_on(first, setting_of(standings.views))
        return _results_on(first, first.at_iou if at_thresholds else first.at_rules)

    measures = list(dict.fromkeys((first.metric, *first.metrics)))
    slices = {name: field_words(name).render(translate) for name in first.evaluation.fields}
    breakdowns = {
        key: Breakdown(title, measures, cache(partial(_sliced, standings.views, field)))
        for key, (field, title) in (
            {name: (name, title) for name, title in slices.items()} | {"classes": (BY_CLASS, tr("Class"))}
        ).items()
    }
    return WriteUp(
        title=tr("Detection report: {truth}", truth=first.cache.project.truth_name),
        setting=_results_on(first, setting_of(standings.views)),
        setting_for=setting_for,
        models=list(views),
        quantities=quantities,
        usual=_usual(first),
        costs=list(costs),
        value=value,
        interval=interval,
        breakdowns={"classes": breakdowns["classes"]} | breakdowns,
        figures=_figures(standings, best),
        examples=example_images(standings.views, best),
        methods=_methods(standings, seed),
        digests=first.cache.project.digests_of(views),
        brief=lambda: _brief(standings, best),
        notices=notices_of(list(standings.views)),
    )


def _results_on(view: View, setting: str) -> str:
    return tr(
        "Results on {count:,} image ({setting}).",
        "Results on {count:,} images ({setting}).",
        count=len(view.evaluation.dataset.images),
        setting=setting,
    )


def _usual(view: View) -> list[str]:
    if view.metric in TRACK_METRICS:
        return list(dict.fromkeys((view.metric, *TRACK_METRICS)))
    if view.metric == "ap50_95":
        return ["ap50_95", *_AT_IOU]
    return [view.metric, *(key for key in ("precision", "recall", "f1") if key != view.metric)][:3]


def _ranking_by(view: View, key: Any) -> View:
    return replace(view, metric="map", iou=_AT_IOU[key]) if key in _AT_IOU else replace(view, metric=key)


def _point_key(view: View, *more: Hashable) -> Hashable:
    confidence = () if view.metric in RANKED_METRICS else (view.confidence, view.uses_thresholds)
    return weakref.ref(view.evaluation), view.metric, view.iou, confidence, *more


@cached(LRUCache(1000), key=_point_key, lock=Lock())
def _interval(view: View, resamples: int, seed: int) -> Interval:
    """Remembered, since a page runs again for every choice about its table."""
    return estimate(scorer_of(view.point, view.metric), resamples, seed).overall.interval


@cached(LRUCache(100), key=_point_key, lock=Lock())
def _slices_of(view: View, field: str) -> dict[str, Score]:
    table = slices_table([view], field)
    return {
        row["value"]: Score(row[view.metric], (row["low"], row["high"])) for row in table.to_dict("records")
    }


def _sliced(views: Sequence[View], field: str, key: str) -> dict[str, dict[str, Score]]:
    found: dict[str, dict[str, Score]] = {}
    for view in views:
        for name, score in _slices_of(_ranking_by(view, key), field).items():
            title = name if field == BY_CLASS else value_words(name).render(translate)
            found.setdefault(title, {})[view.model] = score
    return found


def _figures(standings: Standings, best: View) -> dict[str, Any]:
    views = standings.views

    def matrix(is_wide: bool) -> dict[str, Any]:
        most = WIDE_MATRIX_CLASSES if is_wide else MATRIX_CLASSES
        # One class more takes no more room than the row of the others.
        shown = detection.most_confused(best, most + (len(best.point.confusion.classes) == most + 1))
        frame = {"title": tr("Confusion matrix of {name}", name=best.model)}
        if len(shown) < best.point.confusion.size and not best.classes:
            frame["subtitle"] = tr("most confused classes · {setting}", setting=best.at_both)
        return detection.matrix_of(best, shown, **frame)

    figures = {
        "pr_curve": lambda _: comparison.pr_overlay(views, "mean"),
        "confusion_matrix": matrix,
        "intervals": lambda _: standings_figure(standings),
    }
    have_scores = [view.evaluation.dataset.has_scores for view in views]
    if not any(have_scores):
        del figures["pr_curve"]
    if all(have_scores):
        figures["map_by_iou"] = lambda _: detection.map_by_iou_of(views)
        figures["miss_rate"] = lambda _: detection.miss_rate_of(views)
    # The summary shows the first two.
    own = tracking.figures(views)
    figures = own | figures if best.metric in TRACK_METRICS else figures | own
    if standings.costs:
        cost = best.cost if best.cost in standings.costs else standings.costs[0]
        figures["cost"] = lambda _: cost_figure(standings, cost, best.budget_for(cost))
    return figures


def _within_budget(standings: Standings) -> tuple[str, float] | None:
    budgets = ((cost, standings.views[0].budget_for(cost)) for cost in standings.costs)
    return next(((cost, limit) for cost, limit in budgets if limit is not None), None)


def _recommended(standings: Standings) -> str:
    """The best within any budget; else the best run of the best family; else the best."""
    budget, families = _within_budget(standings), standings.whole_families
    if budget and (name := standings.trade_off(budget[0]).best_within(budget[1])):
        return name
    return wording.leader(
        families.runs[wording.leader(families.means)] if families else standings.bootstrap.values
    )


def _brief(standings: Standings, best: View) -> Brief:
    result, budget, counts = standings.bootstrap, _within_budget(standings), best.point.counts
    verdict = (
        standings.verdict if len(result.values) > 1 else wording.choice(result.values, (), standings.measure)
    )
    families: Families | None = None if budget else standings.whole_families
    rivals = standings.trade_off(budget[0]).within(budget[1]) if budget else result.values
    pairs = [pair for pair in result.pairs if not families and pair.a in rivals and pair.b in rivals]
    certainty = wording.certainty(best.model, result.intervals[best.model], pairs, standings.measure)
    if families:
        own = Message("The rest of this page is about its best run, {name}.", name=best.model)
        certainty = [standings.family_sentences()[-1], own, *certainty]
    found = Message(
        "Of {count:,} object it finds {tp:,} and misses {fn:,}. False alarms: {fp:,}.",
        "Of {count:,} objects it finds {tp:,} and misses {fn:,}. False alarms: {fp:,}.",
        count=counts.tp + counts.fn,
        **{key: getattr(counts, key) for key in _COUNTS},
    )
    weak = [
        each.message
        for each in findings(best.point, best.goal)
        if each.kind not in ("counts", "threshold") and (each.kind, *each.about) != ("tracks", "scores")
    ]
    return Brief(
        standings.cost_sentences(*budget)[0] if budget else verdict,
        certainty,
        [plain_answer(best), *(tracking.meaning(best) or [found])],
        _cost_sentences(standings, best.model, best.costs.get(best.model, {})),
        weak[:WEAK_SPOTS] + (_better_elsewhere(standings) if best.model == result.best else []),
        lambda: worst_cards(best, PICTURES) if best.cache.project.has_photos else (),
    )


def _cost_sentences(standings: Standings, model: str, own: Mapping[str, float]) -> list[Message]:
    listed = ", ".join(f"{cost} {amount:g}" for cost, amount in own.items())
    lines = [Message("{name} has {costs}.", name=model, costs=listed)] * bool(own)
    if len(standings.views) > 1:
        lines += [standings.cost_sentences(cost, None)[0] for cost in standings.costs[:2]]
    return lines


def _better_elsewhere(standings: Standings) -> list[Message]:
    if len(standings.views) < 2:
        return []
    return [
        Message(
            "One place where {rival} does better, which may be chance: {place}, {theirs} against {own}.",
            place=place,
            rival=rival,
            theirs=theirs,
            own=own,
        )
        for place, rival, theirs, own in standings.reversal_rows[1:2]
    ]


def _methods(standings: Standings, seed: int) -> list[Message]:
    view, result = standings.views[0], standings.bootstrap
    protocol, evaluation, geometry = view.protocol, view.evaluation, GEOMETRIES[view.protocol.geometry]
    lines = [
        Message(
            "The test set has {images:,} images, with {objects:,} scored objects in {count:,} class.",
            "The test set has {images:,} images, with {objects:,} scored objects in {count:,} classes.",
            images=len(evaluation.dataset.images),
            objects=view.point.counts.tp + view.point.counts.fn,
            count=len(evaluation.largest_classes()),
        ),
        *tracking.sizes(view),
    ]
    if view.where:
        lines.append(Message("Only this slice is scored: {slice}.", slice=view.slice_title))
    if view.classes:
        lines.append(Message("Only these classes are scored: {names}.", names=", ".join(view.classes)))
    lines.append(
        Message(
            "Detections are matched by {overlap} ({geometry}), under the rules of {tool} (protocol {name}).",
            overlap=protocol.overlap_name,
            geometry=geometry.title,
            tool=protocol.tool,
            name=protocol.name,
        )
    )
    has_scores = any(each.evaluation.dataset.has_scores for each in standings.views)
    applies = {
        "plus_one": not protocol.scores_shapes,
        "shape_rules": geometry.uses_sigmas or geometry.ultralytics_measure is not None,
        "interpolation": has_scores,
    }
    lines += [rule.wording for rule in protocol.rules if applies.get(rule.fields[0], True)]
    read = (notice for each in standings.views for notice in each.evaluation.dataset.notices)
    if any(notice.code == "detections_left_out" for notice in read):
        lines.append(Message("Detections on distractors or in ignored regions are left out."))
    if protocol.sigmas:
        lines.append(Message("The keypoints' sigmas are {sigmas}.", sigmas=examples(protocol.sigmas, 1000)))
    scored = [
        Message(
            "AP uses all detections, and is averaged over the classes that have objects. AP50:95 is also "
            "averaged over the ten thresholds from 0.5 to 0.95."
        ),
        Message(
            "Precision, recall, F1 and the confusion matrix count the detections that score at least "
            "{confidence:g}, at {overlap} {iou:g}, with all classes pooled.",
            confidence=view.confidence,
            overlap=protocol.overlap_name,
            iou=view.iou,
        ),
    ]
    unscored = Message(
        "The detections have no scores, so all count: at {overlap} {iou:g}, with all classes pooled.",
        overlap=protocol.overlap_name,
        iou=view.iou,
    )
    lines += [*(scored if has_scores else [unscored]), *tracking.methods(view)]
    for each in standings.views:
        if own := each.point.thresholds:
            listed = ", ".join(f"{name} {value:g}" for name, value in own.items())
            lines.append(
                Message(
                    "For {name}, these classes have their own confidence: {listed}.",
                    name=each.model,
                    listed=listed,
                )
            )
    if not all(math.isnan(low) for low, _ in result.intervals.values()):
        lines.append(
            Message(
                "The 95% intervals are Wilson intervals, with the variance and the bias that {halves:,} "
                "random halves of the images show (seed {seed}; {fewer} halves for a slice).",
                halves=result.resamples,
                seed=seed,
                fewer=LEAST_RESAMPLES,
            )
        )
        if "mota" in view.metrics:
            lines.append(Message("MOTA has no lower bound, so its interval is Student's t on those halves."))
    lines += filter(None, [result.groups.message])
    if any(not math.isnan(pair.p_value) for pair in result.pairs):
        lines.append(
            Message(
                "Differences in {measure} are tested by Student's t, with the same halves for every model.",
                measure=standings.measure,
            )
        )
    families = standings.family_sentences()[-1:] if standings.families else []
    return [*lines, *wording.correction(result.pairs), *families]
