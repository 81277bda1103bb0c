"""Which columns of a classifier's table make up each model: its scores, its predicted labels or both."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from metrics.classification.labels import Labels, binary_classes, class_name, in_class_order
from metrics.messages import InputError, Message, Notice, Repair, choose_among, examples
from metrics.readers.classification.class_columns import bind_classes
from metrics.readers.classification.roles import PREDICTED, SAMPLE_ID, answer_column, labels_in
from metrics.readers.tables.roles import MODEL, chosen_column, heading_key
from metrics.readers.tables.score_tables import (
    first_cells,
    holds_numbers,
    require_filled,
    unused_notices,
    which_scores,
)
from metrics.readers.tables.table import Table

_BOOKKEEPING = re.compile(
    r"(.*[_ .-])?(id|ID|Id)|.*[a-z](ID|Id)|(?i:fold|split|epoch|seed|(sample.?)?weight|correct)"
)
_SCORE_WORD = re.compile(
    r"score|prob|logit|conf|pred|risk|decision|model|^p$|得分|分数|概率|置信度|预测|模型"
)


@dataclass(frozen=True)
class ModelColumns:
    """One model: a score column, a score column for each of `classes`, predicted labels, or both."""

    scores: tuple[str, ...] = ()
    classes: tuple[str, ...] | None = None
    predicted: str | None = None
    notices: tuple[Notice, ...] = ()
    pair: tuple[str, str] | None = None
    """The two classes, where the score is the confidence in whichever was predicted."""

    @property
    def heading(self) -> str:
        return self.scores[0] if self.scores else str(self.predicted)


def names_a_score(heading: str) -> bool:
    return _SCORE_WORD.search(heading_key(heading)) is not None


def id_column(table: Table, label: str) -> str | None:
    others = [column for column in table.columns if column != label]
    unheaded_first = table.has_header and table.columns[0] == "column 1" != label
    return SAMPLE_ID.find(others) or ("column 1" if unheaded_first else None)


def model_column(table: Table, taken: Sequence[str], classes: Sequence[str]) -> str | None:
    """The column that names each row's model. One that holds scores or labels is a model itself."""
    column = MODEL.find(each for each in table.columns if each not in taken)
    if column is None or holds_numbers(table, column) or _holds_labels(table, column, classes):
        return None
    return column


def read_labels(table: Table, column: str) -> Labels:
    require_filled(table, column)
    return labels_in(table, column)


def find_models(
    table: Table, label: str, truth: Labels, scores: Sequence[str], positive: object
) -> list[ModelColumns]:
    """The models in the named columns or, where none is named, in the columns that look like a model's."""
    if scores:
        return _chosen_models(table, label, truth, list(dict.fromkeys(scores)), positive)
    spoken_for = {label, id_column(table, label)}
    spare = [column for column in table.columns if column not in spoken_for and not table.is_index(column)]
    predicted = PREDICTED.find(spare)
    if predicted is not None and not _holds_labels(table, predicted, truth.names, headed_so=True):
        predicted = None
    predicted = predicted or answer_column(table, label)
    numeric = [
        column
        for column in table.columns
        if column not in (label, predicted)
        and (column in truth.names or not table.is_index(column))
        and holds_numbers(table, column)
    ]
    bound = bind_classes(numeric, truth.names)
    if len(bound) > 1 and set(truth.names) <= set(bound):
        others = [c for c in numeric if c not in bound.values() and names_a_score(c)]
        model = _per_class_model(table, bound, truth, predicted)
        return [replace(model, notices=model.notices or unused_notices(others))]
    numeric = [column for column in numeric if column in spare and not _BOOKKEEPING.fullmatch(column)]
    labelled = [
        c
        for c in spare
        if c == predicted or (not _BOOKKEEPING.fullmatch(c) and _holds_labels(table, c, truth.names))
    ]
    if len(truth.names) <= 2 or positive is not None:
        may_guess = set(labelled) <= set(numeric)
        if found := _binary_models(table, numeric, truth, predicted, positive, may_guess=may_guess):
            return found
    elif len(set(bound) & set(truth.names)) > 1 and predicted is None:
        raise _missing_classes(table, bound, truth)
    if predicted is not None:
        labelled = [column for column in labelled if names_a_score(column) or column == predicted]
    if not labelled:
        raise _no_scores(table, truth, numeric)
    unused = [column for column in numeric if column not in labelled]
    return [ModelColumns(predicted=column, notices=unused_notices(unused)) for column in labelled]


def _chosen_models(
    table: Table, label: str, truth: Labels, scores: Sequence[str], positive: object
) -> list[ModelColumns]:
    columns = [chosen_column(table, each) for each in scores]
    if label in columns:
        raise InputError(
            Message("Column “{column}” is chosen both as the label and as a score.", column=label),
            Message("Choose another label column (--label) or score column (--score)."),
            file=table.name,
        )
    is_binary = binary_classes(truth.names, positive) is not None
    bound = bind_classes(columns, truth.names)
    if not is_binary and len(bound) == len(columns) > 1 and set(truth.names) <= set(bound):
        return [ModelColumns(tuple(bound.values()), tuple(bound))]
    if not is_binary and len(truth.names) > 2 and len(set(bound) & set(truth.names)) > 1:
        raise _missing_classes(table, bound, truth)
    return [
        ModelColumns(predicted=column)
        if (not is_binary or not holds_numbers(table, column)) and _holds_labels(table, column, truth.names)
        else ModelColumns((column,), notices=_other_class_notice(table, column, truth, positive))
        for column in columns
    ]


def _binary_models(
    table: Table,
    numeric: Sequence[str],
    truth: Labels,
    predicted: str | None,
    positive: object,
    *,
    may_guess: bool,
) -> list[ModelColumns]:
    """With `may_guess`, any column of numbers is a score where none is more like one."""
    named = [column for column in numeric if names_a_score(column)]
    fractions = [column for column in numeric if column not in named and holds_fractions(table, column)]
    columns = named or fractions or (list(numeric) if may_guess else [])
    notices = unused_notices([column for column in numeric if column not in columns])
    if len(columns) > 1 and not named and not fractions:
        raise which_scores(table, columns)
    if columns and not named and not fractions:
        notices += (
            Notice(
                "score_columns_inferred",
                "Every column of numbers is read as a model's scores: {columns}. Choose the score columns "
                "(--score) to change that.",
                columns=examples(columns, 10),
            ),
        )
    if predicted is not None and len(columns) == 1:
        pair = binary_classes(truth.names, positive)
        if pair is None:
            return []
        said = read_labels(table, predicted).spelled_as(pair).among(pair) == 1
        values = table.numbers(columns[0])
        # The confidence in whichever class was predicted is high for sure negatives too.
        if values[said].min(initial=np.inf) < values[~said].max(initial=-np.inf):
            notice = Notice(
                "score_disagrees",
                "No threshold on “{score}” gives the labels in “{predicted}”, so it is not taken as the "
                "score of the positive class. Choose it (--score) if it is.",
                score=columns[0],
                predicted=predicted,
            )
            return [ModelColumns(predicted=predicted, notices=(notice,))]
    if predicted is not None:
        notices += (predicted_unused(predicted),)
    return [
        ModelColumns((c,), notices=notices + _other_class_notice(table, c, truth, positive)) for c in columns
    ]


def predicted_unused(column: str) -> Notice:
    return Notice(
        "predicted_unused",
        "The counts come from the scores and the threshold, and not from the labels in “{column}”.",
        column=column,
    )


def _other_class_notice(table: Table, column: str, truth: Labels, positive: object) -> tuple[Notice, ...]:
    pair = binary_classes(truth.names, positive)
    if pair is None or pair[0] not in bind_classes([column], pair):
        return ()
    if positive is None:
        repairs = [
            Repair({"positive": each}, Message("The scores are those of “{label}”.", label=each))
            for each in pair
        ]
        problem = Message("Column “{column}” is named after the negative class.", column=column)
        raise choose_among(problem, repairs, file=table.name)
    return (
        Notice(
            "score_of_other_class",
            "Column “{column}” is named after the negative class, and is read as the score of “{label}”. "
            "Check the positive class (--positive).",
            column=column,
            label=pair[1],
        ),
    )


def _per_class_model(
    table: Table, bound: dict[str, str], truth: Labels, predicted: str | None
) -> ModelColumns:
    """A bare heading that is no label may be a class without rows, or just another column."""
    guessed = read_labels(table, predicted).names if predicted else ()
    spare = {
        name: column
        for name, column in bound.items()
        if name == column and name not in (*truth.names, *guessed)
    }
    if spare:
        kept = {name: column for name, column in bound.items() if name not in spare}
        fractions = {name: column for name, column in spare.items() if holds_fractions(table, column)}
        if not _sums_to_one(table, kept) and _sums_to_one(table, kept | fractions):
            kept |= fractions
        if all(name.isdigit() for name in kept):
            kept |= {name: column for name, column in spare.items() if name.isdigit()}
        bound = kept
    unused = [name for name in spare if name not in bound and not _BOOKKEEPING.fullmatch(name)]
    classes = in_class_order(bound)
    return ModelColumns(tuple(bound[name] for name in classes), classes, predicted, unused_notices(unused))


def _sums_to_one(table: Table, bound: dict[str, str]) -> bool:
    total = np.sum([table.numbers(column) for column in bound.values()], axis=0)
    return bool(np.abs(total - 1).max() < 0.02)


def holds_fractions(table: Table, column: str) -> bool:
    values = table.numbers_or_nan(column)
    return not ((values < 0) | (values > 1)).any()


def _holds_labels(table: Table, column: str, classes: Sequence[str], *, headed_so: bool = False) -> bool:
    cells = [class_name(cell).casefold() for cell in first_cells(table, column)]
    known = {name.casefold() for name in classes}
    # True and 1 are one answer.
    is_same_pair = bool(cells) and set(Labels.of(cells).spelled_as(sorted(known)).names) <= known
    if not holds_numbers(table, column):
        return headed_so or is_same_pair or 2 * sum(cell in known for cell in cells) > len(cells)
    if len(known) <= 2 and not set(cells) <= known:
        return headed_so and (is_same_pair or {*cells, *known} <= {"0", "1"})
    values = table.numbers_or_nan(column)
    return not (values % 1 > 0).any() and (headed_so or 2 * sum(cell in known for cell in cells) > len(cells))


def _missing_classes(table: Table, bound: dict[str, str], truth: Labels) -> InputError:
    missing = [name for name in truth.names if name not in bound]
    return InputError(
        Message("These classes have no score column: {labels}.", labels=examples(missing)),
        Message("Add a column named after each, or correct the label."),
        file=table.name,
        place=table.place(int((truth.codes == truth.names.index(missing[0])).argmax())),
    )


def _no_scores(table: Table, truth: Labels, numeric: Sequence[str]) -> InputError:
    if not numeric:
        return InputError(
            Message("It has no column of scores or of predicted labels."),
            Message("Add one, or choose it (--score) among: {columns}.", columns=examples(table.columns, 20)),
            file=table.name,
        )
    rarest = int(np.bincount(truth.codes).argmin())
    return InputError(
        Message(
            "There is {count} label ({labels}), and the score columns are not named after it.",
            "There are {count} labels ({labels}), and the score columns are not named after them.",
            count=len(truth.names),
            labels=examples(truth.names),
        ),
        Message(
            "Correct any stray label, name a score column after each class, or choose a positive class "
            "(--positive) to score against the rest."
        ),
        file=table.name,
        place=table.place(int((truth.codes == rarest).argmax())),
    )
