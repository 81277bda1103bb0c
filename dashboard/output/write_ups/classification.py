"""What there is to say of classifiers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

from dashboard.i18n.language import tr, translate
from dashboard.output.figures import classification as figures
from dashboard.output.figures.matrix import matrix_figure
from dashboard.output.tables.classification import (
    class_table,
    measure_heading,
    measure_name,
    ranking_pairs,
    settings_line,
)
from dashboard.output.write_ups import wording
from dashboard.write_up import COUNTS, Breakdown, Brief, Quantity, Score, WriteUp, chosen_among
from metrics.classification.binary import BinaryEvaluation
from metrics.classification.by_class import MEASURES
from metrics.classification.evaluation import (
    ClassificationResult,
    Classifier,
    Thresholds,
    is_shared,
    threshold_of,
)
from metrics.classification.label_halves import HALVES
from metrics.classification.multiclass import MulticlassEvaluation
from metrics.classification.multilabel import MultilabelEvaluation
from metrics.core.slice_words import field_words, slice_words, value_words
from metrics.core.uncertainty import NO_INTERVAL, Difference
from metrics.messages import Message

MATRIX_CLASSES, WIDE_MATRIX_CLASSES, CURVE_CLASSES = 7, 15, 6
_USUAL = {
    "roc_auc": ["roc_auc", "average_precision", "f1"],
    "accuracy": ["accuracy", "precision", "recall"],
    "average_precision": ["average_precision", "roc_auc", "f1"],
    "f1": ["f1", "precision", "recall"],
}
"""The default table's measures, by the one that ranks the models."""


def classification_write_up(
    whole: ClassificationResult, thresholds: Thresholds, models: Sequence[str] = ()
) -> WriteUp:
    names = chosen_among((model.name for model in whole.models), models, "model")
    result = ClassificationResult(tuple(whole[name] for name in names), whole.conditions) if models else whole
    summaries = {model.name: model.summary(threshold_of(model, thresholds)) for model in result.models}
    usual, measure, pairs = _USUAL[result.measure], measure_name(result), ranking_pairs(result, thresholds)
    values = {name: summary[result.measure] for name, summary in summaries.items()}
    best = result[wording.leader(values)]
    interval = partial(result.interval, threshold=thresholds)
    shares = list(dict.fromkeys((usual[0], *(key for key in summaries[best.name] if key not in COUNTS))))
    breakdowns = {
        field.name: Breakdown(
            field_words(field.name).render(translate),
            shares,
            partial(_sliced, result, thresholds, field.name),
        )
        for field in result.fields.useful
    }
    if not result.binary:
        title = tr("Label") if result.multilabel else tr("Class")
        by_class = Breakdown(
            title, list(dict.fromkeys(("f1", *MEASURES))), partial(_by_class, result, thresholds)
        )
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
            key: Quantity(measure_heading(result, key), COUNTS.get(key, 1), key not in COUNTS)
            for key in summaries[best.name]
        },
        usual=usual,
        value=lambda name, key: summaries[name][key],
        interval=interval,
        breakdowns=breakdowns,
        figures=_figures(result, best, thresholds)
        | {"intervals": lambda _: figures.ranking_figure(result, thresholds)},
        methods=_methods(result, thresholds, pairs),
        digests=[each for name in names for each in whole.digests.get(name, ())],
        brief=lambda: Brief(
            _choice(result, thresholds, values, pairs),
            wording.certainty(best.name, interval(best.name, usual[0]), pairs, measure),
            _meaning(best, threshold_of(best, thresholds)),
            weak_spots=_weak_spots(best, threshold_of(best, thresholds)),
        ),
        notices=result.notices(thresholds),
    )


def _choice(
    result: ClassificationResult,
    thresholds: Thresholds,
    values: dict[str, float],
    pairs: Sequence[Difference],
) -> Message:
    """Where every model is a run of some family, the choice is between the families."""
    families, measure = result.families(thresholds), measure_name(result)
    if families and len(families.runs) > 1 and sum(map(len, families.runs.values())) == len(values):
        return wording.choice(families.means, families.pairs, Message("mean {metric}", metric=measure))
    return wording.choice(values, pairs, measure)


def _sliced(
    result: ClassificationResult, thresholds: Thresholds, field: str, key: str
) -> dict[str, dict[str, Score]]:
    found: dict[str, dict[str, Score]] = {}
    for row in result.slices(field, threshold=thresholds).to_dict("records"):
        score = Score(row[key], row.get(f"{key}_interval", NO_INTERVAL))
        found.setdefault(value_words(row["value"]).render(translate), {})[row["model"]] = score
    return found


def _by_class(result: ClassificationResult, thresholds: Thresholds, key: str) -> dict[str, dict[str, Score]]:
    found: dict[str, dict[str, Score]] = {}
    for model in result.models:
        for row in class_table(model, thresholds).to_dict("records"):
            found.setdefault(row["name"], {})[model.name] = Score(row[key])
    return found


def _figures(result: ClassificationResult, best: Classifier, thresholds: Thresholds) -> dict[str, Any]:
    title = tr("Confusion matrix of {name}", name=best.name)

    def curves() -> Sequence[dict[str, Any]]:
        if not isinstance(best, BinaryEvaluation):
            classes = figures.weakest_classes(best, CURVE_CLASSES) if best.has_scores else []
            return figures.class_curve_figures(best, classes, thresholds, of=best.name)
        binary = [model for model in result.models if isinstance(model, BinaryEvaluation)]
        return figures.binary_curve_figures(binary, thresholds)

    def matrix(is_wide: bool) -> dict[str, Any]:
        if isinstance(best, BinaryEvaluation):
            return figures.two_by_two_figure(best, threshold_of(best, thresholds), title=title)
        if isinstance(best, MultilabelEvaluation):
            of_labels = tr("Outcomes of {name}", name=best.name)
            return figures.label_counts_figure(best, thresholds, WIDE_MATRIX_CLASSES, title=of_labels)
        shown = best.confusion().most_confused(WIDE_MATRIX_CLASSES if is_wide else MATRIX_CLASSES)
        return matrix_figure(best.confusion(), shown, title=title)

    return {"pr_curve": lambda _: curves()[0], "confusion_matrix": matrix, "roc_curve": lambda _: curves()[1]}


def _meaning(model: Classifier, threshold: Any) -> list[Message]:
    if isinstance(model, MultilabelEvaluation):
        return _meaning_of_labels(model, threshold)
    accuracy = Message(
        "“{name}” is right on {right:.0f} of 100 samples. Always guessing the largest class is right on "
        "{guessed:.0f}.",
        name=model.name,
        right=wording.of_100(model.summary(threshold)["accuracy"]),
        guessed=wording.of_100(model.baseline_accuracy),
    )
    if not isinstance(model, BinaryEvaluation) or math.isnan(
        (counts := model.at(threshold)).recall + counts.specificity
    ):
        return [accuracy]
    found = Message(
        "Of 100 samples that are “{label}” it finds {found:.0f}, and of 100 others it wrongly flags "
        "{flagged:.0f}.",
        label=model.predictions.classes[1],
        found=wording.of_100(counts.recall),
        flagged=wording.of_100(1 - counts.specificity),
    )
    return [accuracy, found]


def _meaning_of_labels(model: MultilabelEvaluation, thresholds: dict[str, float]) -> list[Message]:
    scores = model.class_scores(thresholds)
    return [
        Message(
            "“{name}” has every label right on {right:.0f} of 100 samples. Always guessing the commonest "
            "set of labels is right on {guessed:.0f}.",
            name=model.name,
            right=wording.of_100(model.summary(thresholds)["accuracy"]),
            guessed=wording.of_100(model.baseline_accuracy),
        ),
        Message(
            "It finds {tp:,} of the {labels:,} true labels. False alarms: {fp:,}.",
            tp=int(scores.tp.sum()),
            labels=int(scores.samples.sum()),
            fp=int(scores.fp.sum()),
        ),
    ]


def _weak_spots(model: Classifier, threshold: Any) -> list[Message]:
    if isinstance(model, BinaryEvaluation):
        counts = model.at(threshold)
        mistakes = Message("Missed here: {fn:,}. False alarms: {fp:,}.", fn=counts.fn, fp=counts.fp)
        return [mistakes] * bool(counts.fn + counts.fp)
    weakest = class_table(model, threshold).query("fn > 0").nsmallest(1, "recall").to_dict("records")
    mix_ups = (
        model.confusion().top_confusions(2).to_dict("records")
        if isinstance(model, MulticlassEvaluation)
        else []
    )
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


def _label_methods(result: ClassificationResult, thresholds: Thresholds) -> list[Message]:
    lines = [
        Message(
            "A sample may have any number of labels, and each label is scored as a binary problem. "
            "Precision, recall, F1, AUC and AP are unweighted means over the labels. Accuracy needs every "
            "label of a sample right."
        )
    ]
    if scored := [model for model in result.models if model.has_scores]:
        own = {
            model.name: ", ".join(
                f"{label} {value:g}" for label, value in threshold_of(model, thresholds).items()
            )
            for model in scored
        }
        listed = "; ".join(f"{name}: {text}" for name, text in own.items())
        if len(set(own.values())) == 1:
            listed = f"{thresholds:g}" if is_shared(thresholds) else own[scored[0].name]
        lines += [
            Message("A label is predicted from this score up: {listed}.", listed=listed),
            Message("AP is the step sum under the precision–recall curve, without interpolation."),
        ]
    resampled = Message(
        "The 95% intervals of the means, and the paired tests, come from {halves} random halves of the test "
        "set, with the thresholds held fixed.",
        halves=HALVES,
    )
    grouped = result.models[0].predictions.groups.message
    return [*lines, resampled, Message("Accuracy has a 95% Wilson interval."), *filter(None, [grouped])]


def _methods(
    result: ClassificationResult, thresholds: Thresholds, pairs: Sequence[Difference]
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
    if result.multilabel:
        return [*lines, *_label_methods(result, thresholds), *wording.correction(pairs)]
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
            if result.measure == "roc_auc"
            else Message("Differences in accuracy are tested by a paired t-test over the samples.")
        )
    return [*lines, *wording.correction(pairs)]
