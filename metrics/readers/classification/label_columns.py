"""Which column of a classifier's table holds the true labels, where several are headed so."""

from __future__ import annotations

from metrics.classification.labels import Labels
from metrics.messages import InputError, Message, Notice, Settings, examples
from metrics.readers.tables.column_names import chosen_column, columns_headed, find_column, heading_key
from metrics.readers.tables.table import Table

_SURELY_TRUE = (
    "ytrue", "truelabel", "trueclass", "truth", "groundtruth", "gt", "gtlabel", "actual",
    "actuallabel", "actualclass", "gold", "goldlabel", "true", "真实标签", "真实类别", "真实值", "真值",
    "实际类别", "实际值",
)  # fmt: skip
TRUTH_HEADINGS = (
    *_SURELY_TRUE, "label", "labels", "target", "ytest", "y", "class", "outcome", "observed",
    "obs", "diagnosis", "category", "标签", "类别",
)  # fmt: skip
_EITHER_SIDE = ("label", "labels", "class", "category", "标签", "类别")


def label_column(table: Table, wanted: str | None) -> str:
    if wanted is not None:
        return chosen_column(table, wanted)
    found = find_column(table.columns, TRUTH_HEADINGS)
    remedy = Message(
        "Choose the label column (--label) among: {columns}.", columns=examples(table.columns, 20)
    )
    if found is None:
        raise InputError(Message("No column is headed as the true label."), remedy, file=table.name)
    is_sure = heading_key(found) in _SURELY_TRUE
    equals = [c for c in _contradicting(table, found) if (heading_key(c) in _SURELY_TRUE) == is_sure]
    if equals:
        problem = Message(
            "These columns differ, and each could be the one to read: {columns}.",
            columns=examples([found, *equals]),
        )
        raise InputError(problem, remedy, file=table.name)
    return found


def answer_column(table: Table, label: str) -> str | None:
    """Beside `ground_truth`, a `label` that differs from it is the model's, as in Transformers' output."""
    return find_column(_contradicting(table, label), _EITHER_SIDE)


def label_notices(table: Table, label: str, taken: set[str | None]) -> tuple[Notice, ...]:
    others = [column for column in _rivals(table, label) if column not in taken]
    notice = Notice(
        "column_preferred",
        "{file}: column “{column}” is read, and not {others}. To change that, use {option}.",
        file=table.name,
        column=label,
        others=examples(others),
        option=Settings("label"),
    )
    return (notice,) if others else ()


def _rivals(table: Table, label: str) -> list[str]:
    return [column for column in columns_headed(table.columns, TRUTH_HEADINGS) if column != label]


def _contradicting(table: Table, label: str) -> list[str]:
    """The columns headed like a label that name the same classes, and differ in some row."""
    rivals = _rivals(table, label)
    if not rivals:
        return []
    truth = labels_in(table, label)
    said = {c: labels_in(table, c).spelled_as(truth.names).among(truth.names) for c in rivals}
    return [c for c, codes in said.items() if (codes >= 0).mean() > 0.5 and (codes != truth.codes).any()]


def labels_in(table: Table, column: str) -> Labels:
    codes, texts = table.codes(column)
    distinct = Labels.of(texts)
    return Labels(distinct.names, distinct.codes[codes])
