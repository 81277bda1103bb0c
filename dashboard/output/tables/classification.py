"""Classifiers' results as titled tables and as JSON, for the page, the command and the report alike."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

from dashboard.i18n.language import tr, translate
from dashboard.output.column_titles import heading
from dashboard.output.exports import result_json
from dashboard.output.paired_tests import interval_text, pair_headings, pairs_table
from dashboard.output.tables.comparison import family_headings
from dashboard.output.verdicts import curve_verdict, difference_verdict
from metrics.classification.binary import DEFAULT_THRESHOLD, BinaryEvaluation
from metrics.classification.by_class import AREAS
from metrics.classification.evaluation import (
    ClassificationResult,
    Classifier,
    Thresholds,
    is_shared,
    threshold_of,
)
from metrics.classification.multiclass import MulticlassEvaluation
from metrics.classification.multilabel import MultilabelEvaluation
from metrics.core.curves import pr_leads, roc_leads
from metrics.core.families import Families
from metrics.core.fields import where_json
from metrics.core.slice_words import slice_words
from metrics.core.uncertainty import Difference
from metrics.messages import Message

TOP_KS = (1, 2, 3, 5, 10)


def own_headings(pairs: Sequence[Difference] = ()) -> dict[str, str]:
    return pair_headings(pairs) | {
        "samples": tr("Rows"),
        "field": tr("Field"),
        "value": tr("Value"),
        "mean": tr("Mean"),
        "roc_auc_interval": tr("95% interval"),
        "measure_interval": tr("95% interval"),
        "row": tr("Row"),
        "id": tr("Id"),
        "predicted_score": tr("Score of the predicted class"),
        "truth_score": tr("Score of the true class"),
    }


def label_headings() -> dict[str, str]:
    return own_headings() | {"name": tr("Label"), "samples": tr("True rows")}


def measure_name(result: ClassificationResult) -> Message:
    """What the models are ranked by, in a sentence."""
    return {
        "roc_auc": Message("AUC"),
        "accuracy": Message("accuracy"),
        "average_precision": Message("mAP"),
        "f1": Message("macro F1"),
    }[result.measure]


def measure_heading(result: ClassificationResult, key: str) -> str:
    """The mean of the labels' APs is known as mAP."""
    return tr("mAP") if result.multilabel and key == "average_precision" else heading(key)


def ranking_pairs(result: ClassificationResult, threshold: Thresholds) -> tuple[Difference, ...]:
    """The tests of that measure."""
    if result.measure in AREAS:
        return result.pairs
    return result.f1_pairs(threshold) if result.multilabel else result.accuracy_pairs(threshold)


def listed_pairs(result: ClassificationResult, threshold: Thresholds) -> tuple[Difference, ...]:
    """Those of the tables and the JSON."""
    return ranking_pairs(result, threshold) if result.multilabel else result.pairs


def pairs_title(result: ClassificationResult) -> str:
    if result.multilabel:
        return tr("Differences in {measure}", measure=measure_name(result).render(translate))
    return tr("Differences in AUC (DeLong's paired test)")


def families_title(result: ClassificationResult) -> str:
    return tr("Seeds and folds: {measure}", measure=measure_name(result).render(translate))


def family_sentences(result: ClassificationResult, families: Families) -> list[Message]:
    measure = Message("mean {metric}", metric=measure_name(result))
    tests = [difference_verdict(pair, measure) for pair in families.pairs]
    method = Message("Families differ by Welch's test, which covers the luck of training on these rows.")
    return [*tests, method] if tests else []


def settings_line(result: ClassificationResult, threshold: Thresholds) -> str:
    """What made the numbers, as plain text."""
    return " · ".join(
        filter(None, (slice_words(result.conditions).render(translate), _rules(result, threshold)))
    )


def _rules(result: ClassificationResult, threshold: Thresholds) -> str:
    first = result.models[0].predictions
    if result.multilabel:
        means = tr(
            "Macro means over {count} label", "Macro means over {count} labels", count=len(first.classes)
        )
        if not any(model.has_scores for model in result.models):
            return means
        if not is_shared(threshold):
            return tr("{means}, each at its own threshold", means=means)
        return tr("{means}, score ≥ {threshold:g}", means=means, threshold=threshold)
    if not result.binary:
        return tr(
            "Macro means over {count} class", "Macro means over {count} classes", count=len(first.classes)
        )
    if not any(model.has_scores for model in result.models):
        return tr("Positive class “{label}”, from predicted labels", label=first.classes[1])
    if not is_shared(threshold):
        return tr("Positive class “{label}”, each model at its own threshold", label=first.classes[1])
    return tr("Positive class “{label}”, score ≥ {threshold:g}", label=first.classes[1], threshold=threshold)


def models_table(result: ClassificationResult, threshold: Thresholds) -> pd.DataFrame:
    table = result.summary(threshold)
    binary = [model for model in result.models if isinstance(model, BinaryEvaluation)]
    if binary:
        intervals = [interval_text(model.roc_auc_interval) for model in binary]
        table.insert(len(table.columns) - 1, "roc_auc_interval", intervals)
    if result.multilabel:
        ends = (result.interval(model.name, result.measure, threshold) for model in result.models)
        table.insert(list(table).index(result.measure) + 1, "measure_interval", [*map(interval_text, ends)])
        return table.rename(columns={"average_precision": measure_heading(result, "average_precision")})
    return table


def slices_table(result: ClassificationResult, fields: Sequence[str], threshold: Thresholds) -> pd.DataFrame:
    table = result.slices(*fields, threshold=threshold).drop(
        columns=["tp", "fp", "fn", "tn"], errors="ignore"
    )
    if result.binary:
        intervals = zip(table.pop("roc_auc_interval"), table["roc_auc"], strict=True)
        texts = [interval_text(interval, of=auc) for interval, auc in intervals]
        table.insert(len(table.columns) - 1, "roc_auc_interval", texts)
    return table


def class_table(model: Classifier, threshold: Thresholds = DEFAULT_THRESHOLD) -> pd.DataFrame:
    """A row for each class or label."""
    if isinstance(model, MultilabelEvaluation):
        return model.per_label(threshold_of(model, threshold))
    assert isinstance(model, MulticlassEvaluation)
    return model.per_class


def means_table(
    model: MulticlassEvaluation | MultilabelEvaluation, threshold: Thresholds = DEFAULT_THRESHOLD
) -> pd.DataFrame:
    names = {"macro": tr("Macro"), "weighted": tr("Weighted"), "micro": tr("Micro")}
    means = model.means(threshold_of(model, threshold))
    return pd.DataFrame([{"mean": names[kind], **values} for kind, values in means.items()])


def top_k_table(model: MulticlassEvaluation) -> pd.DataFrame:
    """Without the k that takes in every class, where any model is always right."""
    shown = [k for k in TOP_KS if k < len(model.top_k_accuracy)]
    return pd.DataFrame({"k": shown, "top_k_accuracy": [model.top_k_accuracy[k] for k in shown]})


def overview_tables(
    result: ClassificationResult, threshold: Thresholds, slice_by: Sequence[str] = ()
) -> dict[str, pd.DataFrame]:
    tables = {settings_line(result, threshold): models_table(result, threshold)}
    if pairs := listed_pairs(result, threshold):
        tables[pairs_title(result)] = pairs_table(pairs)
    if families := result.families(threshold):
        tables[families_title(result)] = families.table.rename(columns=family_headings())
    for field in slice_by:
        tables[tr("By {field}", field=field)] = slices_table(result, [field], threshold).drop(columns="field")
    return tables


def model_tables(model: Classifier, threshold: Thresholds = DEFAULT_THRESHOLD) -> dict[str, pd.DataFrame]:
    """What `overview_tables` has no room for. It holds all there is to say of a binary model."""
    if isinstance(model, BinaryEvaluation):
        return {}
    if isinstance(model, MultilabelEvaluation):
        return {
            tr("{model}: by label", model=model.name): class_table(model, threshold),
            tr("{model}: means", model=model.name): means_table(model, threshold),
        }
    tables = {
        tr("{model}: by class", model=model.name): model.per_class,
        tr("{model}: means", model=model.name): means_table(model),
    }
    if model.has_scores:
        tables[tr("{model}: top-k accuracy", model=model.name)] = top_k_table(model)
    return tables


def comparison_verdicts(a: BinaryEvaluation, b: BinaryEvaluation) -> list[Message]:
    """Which curve encloses the other, or where they cross."""
    names, first, second = (a.name, b.name), a.sweep, b.sweep
    if math.isnan(a.roc_auc + b.roc_auc):
        return []
    return [
        curve_verdict("ROC", names, roc_leads(first.roc_curve, second.roc_curve), (a.roc_auc, b.roc_auc)),
        curve_verdict(
            "PR",
            names,
            pr_leads(first.pr_curve, second.pr_curve),
            (a.average_precision, b.average_precision),
            (float(first.f1.max()), float(second.f1.max())),
        ),
    ]


def classification_json(
    result: ClassificationResult, threshold: Thresholds, slice_by: Sequence[str] = ()
) -> str:
    positive = result.models[0].predictions.classes[1] if result.binary else None
    settings = {
        "threshold": threshold if (result.binary or result.multilabel) and is_shared(threshold) else None,
        "positive": positive,
        "where": where_json(result.conditions),
        "group_by": result.models[0].predictions.groups.field or None,
    }
    models = {model.name: _model_json(model, threshold_of(model, threshold)) for model in result.models}
    for name in models if result.multilabel else ():
        models[name] |= {
            f"{key}_interval": result.interval(name, key, threshold) for key in ("accuracy", "f1", *AREAS)
        }
    if slice_by:
        for model, rows in result.slices(*slice_by, threshold=threshold).groupby("model"):
            models[str(model)]["slices"] = rows.drop(columns="model").to_dict("records")
    families = result.families(threshold)
    more = {"families": families.to_dict()} if families else {}
    pairs = listed_pairs(result, threshold)
    return result_json(
        "classification", settings, result.notices(threshold), models.values(), pairs=pairs, **more
    )


def _model_json(model: Classifier, threshold: Any) -> dict[str, object]:
    values: dict[str, object] = {"name": model.name, **model.summary(threshold)}
    if isinstance(model, MultilabelEvaluation):
        classes = model.per_label(threshold).to_dict("records")
        return {
            **values,
            **model.means(threshold),
            "classes": classes,
            "baseline_accuracy": model.baseline_accuracy,
        }
    if isinstance(model, BinaryEvaluation):
        values |= {
            "threshold": threshold,
            "roc_auc_interval": model.roc_auc_interval,
            "prevalence": model.prevalence,
        }
    else:
        values |= {
            **model.means(),
            "top_k_accuracy": {k: share for k, share in model.top_k_accuracy.items() if k in TOP_KS},
            "classes": model.per_class.to_dict("records"),
        }
    return values | {
        "baseline_accuracy": model.baseline_accuracy,
        "confusion": model.confusion(threshold).to_dict(),
    }
