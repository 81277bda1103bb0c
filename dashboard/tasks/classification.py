"""Classification's page, samples and outputs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from dashboard.i18n.language import later
from dashboard.state.query import GOAL_PARAMETERS, MATRIX_PARAMETERS
from dashboard.task_pages import Outputs, Page, Place, Sample, TaskPages, TextTable
from dashboard.write_up import Cover, WriteUp
from metrics.options import Options
from metrics.options.typed_thresholds import typed_thresholds
from metrics.project.loader import load
from metrics.project.work import Work

if TYPE_CHECKING:
    from metrics.classification.evaluation import ClassificationResult, Thresholds

LARGEST_PRINTED_MATRIX = 20
LASTING_LABELS = 100
"""So many labels keep their own thresholds through a visit to another page."""


def _outputs(result: ClassificationResult, options: Options) -> Outputs:
    from dashboard.output.tables.classification import classification_json

    settings = result, _thresholds(options.threshold, result), options.slice_by

    def report(cover: Cover) -> str:
        from dashboard.output.report.classification import classification_report

        return classification_report(*settings, cover)

    return Outputs(
        result.notices(settings[1]),
        report,
        lambda: classification_json(*settings),
        lambda: _tables(*settings),
    )


def _write_up(result: ClassificationResult, options: Options, models: Sequence[str]) -> WriteUp:
    from dashboard.output.write_ups.classification import classification_write_up

    return classification_write_up(result, _thresholds(options.threshold, result), models)


def _thresholds(texts: Sequence[str], result: ClassificationResult) -> Thresholds:
    from metrics.classification.binary import DEFAULT_THRESHOLD
    from metrics.classification.evaluation import threshold_of

    names = [model.name for model in result.models]
    labels = result.models[0].predictions.classes if result.multilabel else ()
    given = typed_thresholds(texts, DEFAULT_THRESHOLD, names, labels)
    if len(given) == 1:
        return given[""]
    own = {label: given.pop(label) for label in labels if label in given}
    found = {model.name: threshold_of(model, given.get(model.name, given[""])) for model in result.models}
    for model in result.models if own else ():
        best = threshold_of(model, None) if None in own.values() else {}
        found[model.name] |= {label: best[label] if value is None else value for label, value in own.items()}
    return found


def _tables(
    result: ClassificationResult, thresholds: Thresholds, slice_by: Sequence[str]
) -> Iterator[TextTable]:
    from dashboard.output.column_titles import titled
    from dashboard.output.exports import text_rows
    from dashboard.output.tables.classification import (
        label_headings,
        model_tables,
        overview_tables,
        own_headings,
    )
    from metrics.classification.multiclass import MulticlassEvaluation

    headings = own_headings(result.pairs) | (label_headings() if result.multilabel else {})
    of_models = (model_tables(model, thresholds) for model in result.models)
    for tables in (overview_tables(result, thresholds, slice_by), *of_models):
        for title, table in tables.items():
            yield TextTable(
                title,
                text_rows(titled(table, headings)),
                1 + ("b" in table or "value" in table),
            )
    for model in result.models:
        if (
            isinstance(model, MulticlassEvaluation)
            and (matrix := model.confusion()).size <= LARGEST_PRINTED_MATRIX
        ):
            rows = text_rows(matrix.to_frame().reset_index(allow_duplicates=True))
            yield TextTable(f"{model.name}: truth in rows, predictions in columns", rows)


def _shown(result: object) -> tuple[Work, str] | None:
    from metrics.classification.evaluation import ClassificationResult

    if not isinstance(result, ClassificationResult):
        return None
    return load("classification", None, [model.predictions for model in result.models]), "classification"


def slider_key(result: ClassificationResult, index: int) -> str:
    return f"threshold_{index}" if result.scales_differ else "threshold"


def label_key(index: int) -> str:
    """Of one label's own threshold."""
    return f"label_{index}"


def _moved_thresholds(before: Any, after: Any) -> dict[str, str | None]:
    """A threshold is on the scale of its model's scores, so it stays with them."""
    old, new = (_slider_keys(each.result) if each else {} for each in (before, after))
    emptied = dict.fromkeys(("threshold", *old.values(), *new.values()))
    return emptied | {key: old[scores] for scores, key in new.items() if scores in old}


def _slider_keys(result: ClassificationResult) -> dict[object, str]:
    """By what each belongs to: a model's scores, or a label."""
    labels = result.models[0].predictions.classes if result.multilabel else ()
    keys: dict[object, str] = {label: label_key(at) for at, label in enumerate(labels)}
    return keys | {id(m.predictions.scores): slider_key(result, at) for at, m in enumerate(result.models)}


PAGES = TaskPages(
    moves=_moved_thresholds,
    about=later("Giving each item a class, such as ill or healthy."),
    pages={
        "classification": Page(
            later("Classification"),
            later("How good a classifier is, and which threshold or model to choose."),
        )
    },
    tips=(later("With two classes, an item counts as positive where its score reaches the threshold."),),
    places=(
        Place(
            "tables",
            "model",
            later("Tables of labels and scores"),
            later(
                "A label column, and a score column for each model, a score column for each class, or "
                "predicted labels. Several files compare as several models."
            ),
            "label,score\n1,0.93\n0,0.12",
        ),
    ),
    samples={
        "screening": Sample("", later("Synthetic screening"), ("classification/screening.csv",)),
        "animals": Sample(
            "",
            later("Synthetic animal photos"),
            ("classification/animals-large.csv", "classification/animals-small.csv"),
        ),
        "tags": Sample(
            "",
            later("Synthetic photo tags, several to a photo"),
            tuple(f"multilabel/tags-{size}-seed{seed}.csv" for size in ("large", "small") for seed in (1, 2)),
        ),
    },
    lasting=(
        *("sample", "classifier", "where", "threshold", "own_best", *GOAL_PARAMETERS, *MATRIX_PARAMETERS),
        *(f"threshold_{model}" for model in range(20)),
        *("of_label", *map(label_key, range(LASTING_LABELS))),
    ),
    marking_options=("label", "score", "positive"),
    headline=later("AUC"),
    scores=lambda joined: {model.name: model.summary(0.5)["roc_auc"] for model in joined.result.models},
    changes=lambda old, new: ("classification", {"tab": "compare", "classifier": new}),
    shown=_shown,
    write_up=_write_up,
    outputs=_outputs,
)
