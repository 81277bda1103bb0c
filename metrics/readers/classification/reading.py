"""Tables of true labels beside scores or predicted labels."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from metrics.classification.data import Predictions
from metrics.classification.labels import Labels
from metrics.core.arrays import Values
from metrics.core.unique_names import numbered
from metrics.messages import InputError, Message, Notice
from metrics.options import Options
from metrics.readers.classification.columns import (
    ModelColumns,
    find_models,
    id_column,
    model_column,
    predicted_unused,
    read_labels,
)
from metrics.readers.classification.confidence import answer_model, check_has_truth, confident_answer
from metrics.readers.classification.formats import FORMATS
from metrics.readers.classification.multilabel import MultilabelTable, read_multilabel, refuse_empty_rows
from metrics.readers.classification.roles import LABEL, label_column
from metrics.readers.classification.score_lists import with_lists_spread
from metrics.readers.classification.spellings import with_spellings_settled
from metrics.readers.files import limits
from metrics.readers.files.sources import Source
from metrics.readers.parsed import ParsedFile
from metrics.readers.recognise import read_one
from metrics.readers.tables.roles import Role, heading_key
from metrics.readers.tables.score_tables import LabelledTable, rows_by_model, table_with_rows
from metrics.readers.tables.sheet_choice import TableWish
from metrics.readers.tables.table import Table

_SUMMARY_WORDS = {"total", "totals", "sum", "mean", "accuracy", "合计", "总计", "平均值", "准确率"}
_STANDS_FOR_MISSING = {"na", "n/a", "#n/a", "nan", "null", "none", "?", "-"}


def read_classifiers(
    source: Any, options: Options, choices: dict[str, Sequence[str]]
) -> dict[str, Predictions]:
    """The models in one table, by their columns. A lone one whose column was not chosen is under "".

    `choices` gets what the table offers for each option.
    """
    opened = _open_table(source, options)
    table = opened.table
    choices |= {"sheet": table.sheets, "label": table.columns, "score": table.columns, "positive": ()}
    try:
        if not opened.answer and (several := read_multilabel(table, options)):
            choices["positive"] = several.labels
            lists = {*several.columns, *(model.columns[0] for model in several.models)}
            if len(several.columns) == 1 and lists >= {*table.columns} and not isinstance(source, Table):
                refuse_empty_rows(table)
            found = list(_read_multilabel(table, several, options))
        else:
            table = with_spellings_settled(
                table, label := _label_column(opened, options.label), options.similar_classes
            )
            opened, classes = replace(opened, table=table), read_labels(table, label).names
            limits.check_classes(len(classes), table.name)
            choices["positive"] = classes
            found = list(
                _read_table(opened, options.label, options.score, options.positive, options.group_by)
            )
    except InputError as error:
        error.file = table.name
        raise
    if len(found) == 1 and len(options.score) != 1:
        return {"": found[0]}
    return dict(zip(numbered(model.name for model in found), found, strict=True))


def _open_table(source: Any, options: Options) -> LabelledTable:
    label = options.label
    role = LABEL if label is None else Role("label", heading_key(label))
    wish = TableWish(options.sheet, "sheet", lambda table: role.find(table.columns) is not None)
    if isinstance(source, Source):
        file = ParsedFile(source.only_file(), wish)
    else:
        file = ParsedFile.of(table_with_rows(source, wish))
    if file.syntax not in ("empty", "other"):
        file.table = with_lists_spread(table_with_rows(file.table))
    return replace(
        read_one(FORMATS, file, label, "format", options.format), is_plain=options.format == "table"
    )


def _label_column(opened: LabelledTable, label: str | None) -> str:
    cells = {
        heading: cells
        for heading, cells in opened.table.cells.items()
        if heading not in (opened.answer or ())
    }
    return label_column(replace(opened.table, cells=cells), label)


def _read_table(
    opened: LabelledTable, label: str | None, scores: Sequence[str], positive: object, group_by: str | None
) -> Iterator[Predictions]:
    table, is_chosen = opened.table, label is not None
    label = _label_column(opened, label)
    truth = read_labels(table, label)
    limits.check_classes(len(truth.names), table.name)
    _check_labels(table, label, truth)
    answer = opened.answer or (None if opened.is_plain else confident_answer(table, label, truth, positive))
    if answer and set(scores) <= {answer[1]}:
        models = [answer_model(table, truth, *answer, positive=positive)]
    else:
        models = find_models(table, label, truth, scores, positive)
    taken = {column for model in models for column in (model.predicted, *model.scores)}
    spare = [each for each in table.columns if each not in (label, *taken)]
    shared = (*table.notices, *(() if is_chosen else LABEL.rival_notices(table, label, spare)))
    if not is_chosen:
        check_has_truth(table, label, truth, models)
    stacked = model_column(table, [label, *scores], truth.names)
    others = [
        each for each in table.columns if each not in (label, stacked, *taken) and not table.is_index(each)
    ]
    parts = (
        {name: table.take(rows) for name, rows in rows_by_model(table, stacked).items()}
        if stacked
        else {"": table}
    )
    for part_name, part in parts.items():
        part_truth = truth if part is table else read_labels(part, label)
        ids, fields = _ids_and_fields(part, id_column(part, label), others, group_by)
        for model in models:
            read = _read_model(part, part_truth, model, positive)
            notices = (
                *shared,
                *_answer_notices(label, model),
                *model.notices,
                *_missing_label_notices(truth.names),
                *read.notices,
            )
            name = _model_name(part_name, model.heading, len(models))
            yield replace(read, name=name, ids=ids, notices=notices, fields=fields)


def _read_multilabel(table: Table, found: MultilabelTable, options: Options) -> Iterator[Predictions]:
    taken = {*found.columns, *(column for model in found.models for column in model.columns)}
    rest = replace(
        table, cells={heading: cells for heading, cells in table.cells.items() if heading not in taken}
    )
    # A row of totals would pass for a row with no labels.
    for column in () if found.truth[-1].any() else rest.columns[:1]:
        refuse_total(table, column)
    stacked = model_column(table, list(taken), found.labels)
    others = [each for each in rest.columns if each != stacked and not table.is_index(each)]
    parts = rows_by_model(table, stacked) if stacked else {"": np.ones(len(table), dtype=bool)}
    for part_name, rows in parts.items():
        id_heading = id_column(rest, "") if rest.columns else None
        ids, fields = _ids_and_fields(rest.take(rows), id_heading, others, options.group_by)
        for model in found.models:
            read = found.predictions(model, np.flatnonzero(rows), options.positive)
            notices = (*table.notices, *_missing_label_notices(found.labels), *read.notices)
            name = _model_name(part_name, model.name, len(found.models))
            yield replace(read, name=name, ids=ids, notices=notices, fields=fields)


def _model_name(part: str, heading: str, models: int) -> str:
    return part if part and models == 1 else f"{part}: {heading}".removeprefix(": ")


def _ids_and_fields(
    table: Table, id_heading: str | None, others: Sequence[str], group_by: str | None
) -> tuple[Values | None, dict[str, Values]]:
    fields = {each: table.values(each) for each in others if each != id_heading}
    if id_heading is None:
        return None, fields
    ids = table.text(id_heading)
    # An id that repeats, such as a patient's, names a group of rows.
    if id_heading == group_by or len(set(ids)) < len(ids):
        fields[id_heading] = table.values(id_heading)
    return np.array(ids, dtype=object), fields


def _read_model(table: Table, truth: Labels, model: ModelColumns, positive: object) -> Predictions:
    values = np.column_stack([table.numbers(column) for column in model.scores]) if model.scores else None
    predicted = None if model.predicted is None else read_labels(table, model.predicted)
    if model.pair and predicted and values is not None:
        is_positive = predicted.spelled_as(model.pair).among(model.pair) == 1
        against = (1 - values[:, 0]).round(12)
        against[against == 0.5] = np.nextafter(0.5, 0)
        values, predicted = np.where(is_positive, values[:, 0], against), None
    read = Predictions.from_arrays(
        truth, values, predicted=predicted, classes=model.classes, positive=positive
    )
    if not (read.binary and values is not None and model.classes and len(model.classes) == 2):
        return read
    if model.predicted:
        read = replace(read, notices=(*read.notices, predicted_unused(model.predicted)))
    totals, own = values.sum(axis=1), model.classes.index(read.classes[1])
    if np.ptp(totals) <= 0.04 * max(totals.max(), 1):
        return read
    # As with a network's two logits, one column does not say which class is on top. Marking needs that.
    notice = Notice(
        "one_of_two_scores",
        "Only “{column}” is scored, though the two classes' columns do not add up to 1. If they are logits, "
        "give their softmax.",
        column=model.scores[own],
    )
    on_top = (values[:, own] > values[:, 1 - own]).astype(np.int8)
    return replace(read, predicted=on_top, notices=(*read.notices, notice))


def _check_labels(table: Table, label: str, truth: Labels) -> None:
    if len(truth.names) > 20 and (table.numbers_or_nan(label) % 1 > 0).mean() > 0.5:
        raise InputError(
            Message("Column “{column}” holds measurements, and not classes.", column=label),
            Message("Check that the label column (--label) holds classes."),
        )
    if _ends_in_summary(table, label, truth):
        raise _summary_row(table, label)


def refuse_total(table: Table, column: str) -> None:
    *above, last = table.text(column)
    if heading_key(last) in _SUMMARY_WORDS and last not in above:
        raise _summary_row(table, column)


def _summary_row(table: Table, column: str) -> InputError:
    return InputError(
        Message(
            "“{value}” looks like a total or a summary, and not a class.",
            value=table.cell(column, len(table) - 1),
        ),
        Message("Remove the row. If it is a class, move the row up."),
        file=table.name,
        place=table.place(len(table) - 1),
    )


def _ends_in_summary(table: Table, label: str, truth: Labels) -> bool:
    """Among predicted labels, such a row would pass for one more class."""
    if len(table) < 6 or (truth.codes == truth.codes[-1]).sum() > 1 or len(truth.names) > len(table) / 2:
        return False
    if heading_key(truth.names[truth.codes[-1]]) in _SUMMARY_WORDS:
        return True
    *values, last = table.numbers_or_nan(label).tolist()
    return bool(last == sum(values) and last > max(values) + 1)


def _answer_notices(label: str, model: ModelColumns) -> list[Notice]:
    if model.predicted is None or not LABEL.find([model.predicted]):
        return []
    notice = Notice(
        "label_is_predicted",
        "“{label}” is read as the true labels (--label), and “{predicted}” as the predicted ones.",
        label=label,
        predicted=model.predicted,
    )
    return [notice]


def _missing_label_notices(classes: Sequence[str]) -> list[Notice]:
    return [
        Notice(
            "label_looks_missing",
            "The label “{label}” is read as a class. If it marks a missing value, remove those rows.",
            label=name,
        )
        for name in classes
        if name.casefold() in _STANDS_FOR_MISSING
    ]
