"""What there is to say of classifiers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

from dashboard.i18n.language import tr, translate
from dashboard.output.column_titles import heading
from dashboard.output.figures import classification as figures
from dashboard.output.figures.bars import intervals_figure
from dashboard.output.figures.matrix import matrix_figure
from dashboard.output.tables.classification import settings_line
from dashboard.output.write_ups import wording
from dashboard.write_up import Breakdown, Brief, Quantity, Score, WriteUp, chosen_among
from metrics.classification.binary import BinaryEvaluation
from metrics.classification.evaluation import (
    ClassificationResult,
    Classifier,
    Thresholds,
    accuracy_interval,
    threshold_of,
)
from metrics.classification.multiclass import MEASURES, MulticlassEvaluation
from metrics.core.slice_words import field_words, slice_words, value_words
from metrics.core.uncertainty import NO_INTERVAL, Difference, Interval
from metrics.messages import Message

MATRIX_CLASSES, WIDE_MATRIX_CLASSES, CURVE_CLASSES = 7, 15, 6
_COUNTS: dict[str, Any] = {"tp": 1, "fp": -1, "fn": -1, "tn": 1}


def classification_write_up(
    whole: ClassificationResult, thresholds: Thresholds, models: Sequence[str] = ()
) -> WriteUp:
    names = chosen_among((model.name for model in whole.models), models, "model")
    result = ClassificationResult(tuple(whole[name] for name in names), whole.conditions) if models else whole
    summaries = {model.name: model.summary(threshold_of(model, thresholds)) for model in result.models}
    by_auc = result.binary and all(model.has_scores for model in result.models)
    usual = ["roc_auc", "average_precision", "f1"] if by_auc else ["accuracy", "precision", "recall"]
    measure = Message("AUC") if by_auc else Message("accuracy")
    values = {name: summary[usual[0]] for name, summary in summaries.items()}
    pairs = result.pairs if by_auc else result.accuracy_pairs(thresholds)
    best = result[wording.leader(values)]

    def interval(name: str, key: str) -> Interval:
        if key == "accuracy":
            return accuracy_interval(result[name], threshold_of(result[name], thresholds))
        model = result[name]
        return (
            model.roc_auc_interval
            if key == "roc_auc" and isinstance(model, BinaryEvaluation)
            else NO_INTERVAL
        )

    def intervals(_: bool) -> dict[str, Any]:
        ends, title = [interval(name, usual[0]) for name in names], tr("Values with their 95% intervals")
        return intervals_figure(names, list(values.values()), ends, heading(usual[0]), title=title)

    shares = list(dict.fromkeys((usual[0], *(key for key in summaries[best.name] if key not in _COUNTS))))
    breakdowns = {
        field.name: Breakdown(
            field_words(field.name).render(translate),
            shares,
            partial(_sliced, result, thresholds, field.name),
        )
        for field in result.fields.useful
    }
    if not result.binary:
        by_class = Breakdown(tr("Class"), list(dict.fromkeys(("f1", *MEASURES))), partial(_by_class, result))
        breakdowns = {"classes": by_class} | breakdowns | {"classes": by_class}
    return WriteUp(
        title=tr("Classification report"),
        setting=tr(
            "Results on {count:,} sample ({setting}).",
            "Results on {count:,} samples ({setting}).",
            count=len(best.predictions.truth),
            setting=settings_line(result, thresholds),
        ),
        models=names,
        quantities={
            key: Quantity(heading(key), _COUNTS.get(key, 1), key not in _COUNTS)
            for key in summaries[best.name]
        },
        usual=usual,
        value=lambda name, key: summaries[name][key],
        interval=interval,
        breakdowns=breakdowns,
        figures=_figures(result, best, thresholds) | {"intervals": intervals},
        methods=_methods(result, thresholds, pairs, by_auc=by_auc),
        brief=lambda: Brief(
            wording.choice(values, pairs, measure),
            wording.certainty(best.name, interval(best.name, usual[0]), pairs, measure),
            _meaning(best, threshold_of(best, thresholds)),
            weak_spots=_weak_spots(best, threshold_of(best, thresholds)),
        ),
        notices=result.notices(thresholds),
    )


def _sliced(
    result: ClassificationResult, thresholds: Thresholds, field: str, key: str
) -> dict[str, dict[str, Score]]:
    found: dict[str, dict[str, Score]] = {}
    for row in result.slices(field, threshold=thresholds).to_dict("records"):
        score = Score(row[key], row.get(f"{key}_interval", NO_INTERVAL))
        found.setdefault(value_words(row["value"]).render(translate), {})[row["model"]] = score
    return found


def _by_class(result: ClassificationResult, key: str) -> dict[str, dict[str, Score]]:
    found: dict[str, dict[str, Score]] = {}
    for model in result.models:
        assert isinstance(model, MulticlassEvaluation)
        for row in model.per_class.to_dict("records"):
            found.setdefault(row["name"], {})[model.name] = Score(row[key])
    return found


def _figures(result: ClassificationResult, best: Classifier, thresholds: Thresholds) -> dict[str, Any]:
    title = tr("Confusion matrix of {name}", name=best.name)

    def curves() -> Sequence[dict[str, Any]]:
        if isinstance(best, MulticlassEvaluation):
            classes = figures.weakest_classes(best, CURVE_CLASSES) if best.has_scores else []
            return figures.class_curve_figures(best, classes, of=best.name)
        binary = [model for model in result.models if isinstance(model, BinaryEvaluation)]
        return figures.binary_curve_figures(binary, thresholds)

    def matrix(is_wide: bool) -> dict[str, Any]:
        if isinstance(best, BinaryEvaluation):
            return figures.two_by_two_figure(best, threshold_of(best, thresholds), title=title)
        shown = best.confusion().most_confused(WIDE_MATRIX_CLASSES if is_wide else MATRIX_CLASSES)
        return matrix_figure(best.confusion(), shown, title=title)

    return {"pr_curve": lambda _: curves()[0], "confusion_matrix": matrix, "roc_curve": lambda _: curves()[1]}


def _meaning(model: Classifier, threshold: float) -> list[Message]:
    accuracy = Message(
        "“{name}” is right on {right:.0f} of 100 samples. Always guessing the largest class is right on "
        "{guessed:.0f}.",
        name=model.name,
        right=_of_100(model.summary(threshold)["accuracy"]),
        guessed=_of_100(model.baseline_accuracy),
    )
    if not isinstance(model, BinaryEvaluation) or math.isnan(
        (counts := model.at(threshold)).recall + counts.specificity
    ):
        return [accuracy]
    found = Message(
        "Of 100 samples that are “{label}” it finds {found:.0f}, and of 100 others it wrongly flags "
        "{flagged:.0f}.",
        label=model.predictions.classes[1],
        found=_of_100(counts.recall),
        flagged=_of_100(1 - counts.specificity),
    )
    return [accuracy, found]


def _of_100(share: float) -> float:
    """Rounding never makes it all or none."""
    return min(max(100 * share, 1), 99) if 0 < share < 1 else 100 * share


def _weak_spots(model: Classifier, threshold: float) -> list[Message]:
    if isinstance(model, BinaryEvaluation):
        counts = model.at(threshold)
        mistakes = Message("Missed here: {fn:,}. False alarms: {fp:,}.", fn=counts.fn, fp=counts.fp)
        return [mistakes] * bool(counts.fn + counts.fp)
    weakest = model.per_class.query("fn > 0").nsmallest(1, "recall").to_dict("records")
    mix_ups = model.confusion().top_confusions(2).to_dict("records")
    return [
        *(
            Message(
                "The weakest class is “{name}”: it finds {tp:,} of {samples:,}.",
                name=row["name"],
                tp=row["tp"],
                samples=row["samples"],
            )
            for row in weakest
        ),
        *(
            Message(
                "“{truth}” is taken for “{predicted}” in {share:.0%} of its samples.",
                truth=row["truth"],
                predicted=row["predicted"],
                share=row["share"],
            )
            for row in mix_ups
        ),
    ]


def _methods(
    result: ClassificationResult, thresholds: Thresholds, pairs: Sequence[Difference], *, by_auc: bool
) -> list[Message]:
    data = result.models[0].predictions
    lines = [
        Message(
            "The test set has {rows:,} samples in {classes:,} classes.",
            rows=len(data.truth),
            classes=len(data.classes),
        )
    ]
    if result.conditions:
        lines.append(Message("Only this slice is scored: {slice}.", slice=slice_words(result.conditions)))
    if result.binary:
        positives = int((data.truth == 1).sum())
        lines.append(
            Message(
                "The positive class is “{label}” (n = {positives:,}).",
                label=data.classes[1],
                positives=positives,
            )
        )
        own = (f"{each.name} {threshold_of(each, thresholds):g}" for each in result.models if each.has_scores)
        if listed := ", ".join(own):
            lines.append(
                Message("A sample is predicted positive from this score up: {listed}.", listed=listed)
            )
    else:
        lines.append(
            Message(
                "The prediction is the given label, or else the class with the top score. Precision, recall, "
                "F1, AUC and AP set each class against the rest, and are unweighted means over the classes."
            )
        )
    if any(model.has_scores for model in result.models):
        lines.append(Message("AP is the step sum under the precision–recall curve, without interpolation."))
    if result.binary and any(model.has_scores for model in result.models):
        lines.append(
            Message("The AUC's 95% interval rests on DeLong's variance, and is widened for few samples.")
        )
    lines += filter(None, [Message("Accuracy has a 95% Wilson interval."), data.groups.message])
    if any(not math.isnan(pair.p_value) for pair in pairs):
        lines.append(
            Message("Differences in AUC are tested by DeLong's paired test.")
            if by_auc
            else Message("Differences in accuracy are tested by a paired t-test over the samples.")
        )
    return [*lines, *wording.correction(pairs)]
