"""Pixel results as titled tables, sentences and JSON, for the page, the command and the report alike."""

from __future__ import annotations

import math
from collections.abc import Sequence

import pandas as pd

from dashboard.i18n.language import tr, translate
from dashboard.output.column_titles import heading
from dashboard.output.exports import result_json
from dashboard.output.paired_tests import interval_text, pair_headings, pairs_table
from metrics.core.fields import where_json
from metrics.core.slice_words import slice_words, value_words
from metrics.core.uncertainty import Difference
from metrics.messages import Message
from metrics.segmentation.conventions import CONVENTIONS
from metrics.segmentation.counts import EDGE_WIDTH
from metrics.segmentation.result import SegmentationResult
from metrics.segmentation.scores import PixelScores

_BINARY = ("iou", "precision", "recall", "mean_image_dice", "roc_auc", "average_precision")
_MULTICLASS = ("mean_dice", "pixel_accuracy", "mean_accuracy", "mean_image_miou")


def own_headings(pairs: Sequence[Difference] = ()) -> dict[str, str]:
    return pair_headings(pairs) | {
        "pixels": tr("True pixels"),
        "wrong_pixels": tr("Wrong pixels"),
        "images": tr("Images"),
        "field": tr("Field"),
        "value": tr("Value"),
        "convention": tr("Rule"),
        "tools": tr("As in"),
    }


def measure_name(metric: str) -> Message:
    return Message("{text}", text=heading(metric))


def settings_line(result: SegmentationResult) -> str:
    data = result.data
    parts = [
        tr("{count:,} image", "{count:,} images", count=len(data.images)),
        tr("{count:,} class", "{count:,} classes", count=len(data.classes)),
    ]
    if thresholds := {each.threshold for each in result.models if each.has_scores}:
        shared = tr("Score ≥ {threshold:g}", threshold=min(thresholds))
        parts.append(shared if len(thresholds) == 1 else tr("Each at its own threshold"))
    if result.conditions:
        parts.append(slice_words(result.conditions).render(translate))
    return " · ".join(parts)


def models_table(result: SegmentationResult) -> pd.DataFrame:
    table, intervals = result.summary(), result.intervals()
    table["interval"] = [interval_text(intervals[name], of=value) for name, value in result.values().items()]
    table["threshold"] = [each.threshold if each.has_scores else math.nan for each in result.models]
    thresholds = ["threshold"] * any(each.has_scores for each in result.models)
    return table[
        ["model", *thresholds, result.metric, "interval", *(_BINARY if result.is_binary else _MULTICLASS)]
    ]


def slices_table(result: SegmentationResult, fields: Sequence[str]) -> pd.DataFrame:
    table, (first, *others) = result.slices(*fields), result.metrics[:4]
    ends = zip(table["low"], table["high"], table[first], strict=True)
    table["interval"] = [interval_text((low, high), of=value) for low, high, value in ends]
    table["value"] = [value_words(each).render(translate) for each in table["value"]]
    return table[["model", "field", "value", "images", first, "interval", *others]]


def conventions_table(models: Sequence[PixelScores]) -> pd.DataFrame:
    """A model's column is keyed by its place, since its name may be any other column's."""
    return pd.DataFrame(
        {
            **{f"model_{at}": each.value(model) for at, model in enumerate(models)},
            "convention": each.rule.render(translate),
            "tools": each.tools,
        }
        for each in CONVENTIONS
    )


def convention_headings(models: Sequence[PixelScores]) -> dict[str, str]:
    return own_headings() | {f"model_{at}": model.name for at, model in enumerate(models)}


def edge_sentence(model: PixelScores) -> Message | None:
    errors, pixels = model.edge_shares
    if math.isnan(errors):
        return None
    return Message(
        "{errors:.0%} of the wrong pixels of “{name}” lie within {width} pixels of a true boundary, as "
        "{pixels:.0%} of all pixels do.",
        name=model.name,
        errors=errors,
        pixels=pixels,
        width=EDGE_WIDTH,
    )


def overview_tables(result: SegmentationResult, slice_by: Sequence[str]) -> dict[str, pd.DataFrame]:
    tables = {settings_line(result): models_table(result)}
    if pairs := result.pairs():
        tables[tr("Differences in {measure}", measure=heading(result.metric))] = pairs_table(pairs)
    if slice_by:
        tables[tr("Slices")] = slices_table(result, slice_by)
    return tables | {tr("Classes of {name}", name=each.name): each.per_class for each in result.models}


def settings_of(result: SegmentationResult) -> dict[str, object]:
    data = result.data
    return {
        "metric": result.metric,
        "threshold": result.threshold,
        "ignore": data.ignored,
        "images": len(data.images),
        "where": where_json(result.conditions),
        "group_by": data.groups.field or None,
    }


def segmentation_json(result: SegmentationResult, slice_by: Sequence[str] = ()) -> str:
    models = result.model_dicts(slice_by)
    return result_json("segmentation", settings_of(result), result.notices, models, pairs=result.pairs())
