"""Classifiers' results as titled tables and as JSON, for the page, the command and the report alike."""

from __future__ import annotations

import math
from collections.abc import Sequence

import pandas as pd

from dashboard.i18n.language import tr, translate
from dashboard.output.exports import result_json
from dashboard.output.paired_tests import interval_text, pair_headings, pairs_table
from dashboard.output.verdicts import curve_verdict
from metrics.classification.binary import BinaryEvaluation
from metrics.classification.evaluation import (
    ClassificationResult,
    Classifier,
    Thresholds,
    is_shared,
    threshold_of,
)
from metrics.classification.multiclass import MulticlassEvaluation
from metrics.core.curves import pr_leads, roc_leads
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
        "row": tr("Row"),
        "id": tr("Id"),
        "predicted_score": tr("Score of the predicted class"),
        "truth_score": tr("Score of the true class"),
    }


def settings_line(result: ClassificationResult, threshold: Thresholds) -> str:
    """What made the numbers, as plain text."""
    return " · ".join(
        filter(None, (slice_words(result.conditions).render(translate), _rules(result, threshold)))
    )


def _rules(result: ClassificationResult, threshold: Thresholds) -> str:
    first = result.models[0].predictions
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


def means_table(model: MulticlassEvaluation) -> pd.DataFrame:
    means = {tr("Macro"): model.macro, tr("Weighted"): model.weighted, tr("Micro"): model.micro}
    return pd.DataFrame([{"mean": name, **values} for name, values in means.items()])


def top_k_table(model: MulticlassEvaluation) -> pd.DataFrame:
    """Without the k that takes in every class, where any model is always right."""
    shown = [k for k in TOP_KS if k < len(model.top_k_accuracy)]
    return pd.DataFrame({"k": shown, "top_k_accuracy": [model.top_k_accuracy[k] for k in shown]})


def overview_tables(
    result: ClassificationResult, threshold: Thresholds, slice_by: Sequence[str] = ()
) -> dict[str, pd.DataFrame]:
    tables = {settings_line(result, threshold): models_table(result, threshold)}
    if result.pairs:
        tables[tr("Differences in AUC (DeLong's paired test)")] = pairs_table(result.pairs)
    for field in slice_by:
        tables[tr("By {field}", field=field)] = slices_table(result, [field], threshold).drop(columns="field")
    return tables


def model_tables(model: Classifier) -> dict[str, pd.DataFrame]:
    """What `overview_tables` has no room for. It holds all there is to say of a binary model."""
    if not isinstance(model, MulticlassEvaluation):
        return {}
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
        "threshold": threshold if result.binary and is_shared(threshold) else None,
        "positive": positive,
        "where": where_json(result.conditions),
        "group_by": result.models[0].predictions.groups.field or None,
    }
    models = {model.name: _model_json(model, threshold_of(model, threshold)) for model in result.models}
    if slice_by:
        for name, rows in result.slices(*slice_by, threshold=threshold).groupby("model"):
            models[str(name)]["slices"] = rows.drop(columns="model").to_dict("records")
    return result_json(
        "classification", settings, result.notices(threshold), models.values(), pairs=result.pairs
    )


def _model_json(model: Classifier, threshold: float) -> dict[str, object]:
    values: dict[str, object] = {"name": model.name, **model.summary(threshold)}
    if isinstance(model, BinaryEvaluation):
        values |= {
            "threshold": threshold,
            "roc_auc_interval": model.roc_auc_interval,
            "prevalence": model.prevalence,
        }
    else:
        values |= {
            "macro": model.macro,
            "weighted": model.weighted,
            "micro": model.micro,
            "top_k_accuracy": {k: share for k, share in model.top_k_accuracy.items() if k in TOP_KS},
            "classes": model.per_class.to_dict("records"),
        }
    return values | {
        "baseline_accuracy": model.baseline_accuracy,
        "confusion": model.confusion(threshold).to_dict(),
    }
