"""A predicted label with the confidence in that label, which is high for sure negatives too."""

from __future__ import annotations

import numpy as np

from metrics.classification.labels import Labels, binary_classes, in_class_order
from metrics.messages import Message, NeedsChoice, Notice, Repair, Settings
from metrics.readers.classification.columns import (
    ModelColumns,
    names_a_score,
    read_labels,
)
from metrics.readers.classification.roles import PREDICTED, answer_column, labels_in
from metrics.readers.tables.score_tables import holds_numbers
from metrics.readers.tables.table import Table


def confident_answer(table: Table, label: str, truth: Labels, positive: object) -> tuple[str, str] | None:
    """In a plain table: the one score is never under a half, though some rows are predicted negative."""
    spare = [column for column in table.columns if column != label]
    predicted = PREDICTED.find(spare) or answer_column(table, label)
    pair = binary_classes(truth.names, positive)
    scores = [
        each for each in spare if each != predicted and names_a_score(each) and holds_numbers(table, each)
    ]
    if predicted is None or pair is None or len(scores) != 1 or not _are_confidences(table, scores[0]):
        return None
    said = labels_in(table, predicted).spelled_as(pair).among(pair)
    return (predicted, scores[0]) if said.min() == 0 else None


def answer_model(
    table: Table, truth: Labels, predicted: str, score: str | None, *, positive: object
) -> ModelColumns:
    if score is not None:
        table.numbers(score)  # A row of units must not pass for one more class.
    said = read_labels(table, predicted).spelled_as(truth.names)
    classes = in_class_order((*truth.names, *said.names))
    pair = binary_classes(classes, positive) if len(classes) <= 2 else None
    if pair is None or score is None:
        return ModelColumns(predicted=predicted)
    # Under a threshold other than a half, the confidence in a label can be low too.
    values, is_positive = table.numbers(score), said.among(pair) == 1
    lowest, negatives = values[is_positive].min(initial=np.inf), values[~is_positive]
    fits_only_so = (negatives > lowest).any() and (1 - negatives <= lowest + 1e-3).all()
    if not (_are_confidences(table, score) or (fits_only_so and 0 <= values.min() <= values.max() <= 1)):
        return ModelColumns((score,))
    notice = Notice(
        "score_of_predicted",
        "“{score}” is read as the confidence in the label in “{predicted}”, so where that is “{negative}” "
        "it is taken from 1. If it is the score of “{positive}” in every row, set {option}.",
        score=score,
        predicted=predicted,
        negative=pair[0],
        positive=pair[1],
        option=Settings({"format": "table", "score": score}),
    )
    return ModelColumns((score,), predicted=predicted, notices=(notice,), pair=pair)


def check_has_truth(table: Table, label: str, truth: Labels, models: list[ModelColumns]) -> None:
    """A pipeline's bare output is headed `label` and `score`, as a table with the truth is."""
    is_bare = (
        len(models) == 1 and models[0].scores in (("score",), ("prediction",)) and not models[0].predicted
    )
    if is_bare and len(truth.names) == 2 and len(table) > 5 and _are_confidences(table, models[0].heading):
        keep = Repair({"label": label}, Message("“{label}” holds the true labels.", label=label))
        raise NeedsChoice(
            Message(
                "No score is under 0.5, so “{label}” may be the model's own answer, and the score its "
                "confidence in it.",
                label=label,
            ),
            Message(
                "Give the true labels (--true-labels), or confirm that column with {keep}.",
                keep=Settings(keep.changes),
            ),
            options=["true_labels", "label"],
            repairs=[keep],
            file=table.name,
        )


def _are_confidences(table: Table, column: str) -> bool:
    values = table.numbers_or_nan(column)
    return bool(((values >= 0.5) & (values <= 1.001)).all())
