"""The formats of a classifier's table. They differ in how labels are spelled and in what a score means."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from metrics.messages import Message
from metrics.readers.classification.roles import CONFIDENCE, LABEL
from metrics.readers.recognise import Files, Format
from metrics.readers.tables.grids import to_column
from metrics.readers.tables.score_tables import LabelledTable, first_cells, holds_numbers
from metrics.readers.tables.table import Table

_PYCARET = (("prediction_label", "prediction_score"), ("Label", "Score"))
_TRANSFORMERS_LABEL = re.compile(r"LABEL_(\d+)")
_FASTTEXT_LABEL = re.compile(r"[(\[]?'?__label__([^\s']+)'?,?[)\]]?")


def _spelled(table: Table, pattern: re.Pattern[str]) -> list[str]:
    firsts = {column: first_cells(table, column, 20) for column in table.columns}
    return [column for column, cells in firsts.items() if cells and all(map(pattern.fullmatch, cells))]


def _with_labels(pattern: re.Pattern[str], files: Files, label: str | None) -> LabelledTable:
    table = files[0].table
    if not table.has_header and len(table.columns) in (2, 3):
        cells = dict(zip(("true_label", "prediction", "score"), table.cells.values(), strict=False))
        table = replace(table, cells=cells, has_header=True)
    spelled = _spelled(table, pattern)
    bare = {
        column: to_column([pattern.sub(r"\1", cell) for cell in table.text(column)]) for column in spelled
    }
    table = replace(table, cells={**table.cells, **bare})
    truth = label or (LABEL.find(table.columns) if len(spelled) > 1 else None)
    predicted = [column for column in spelled if column != truth]
    numeric = [column for column in table.columns if holds_numbers(table, column)]
    scores = CONFIDENCE.find_all(numeric)
    # With one such column and no other for the truth, it is the truth.
    has_truth = label or LABEL.find(each for each in table.columns if each not in predicted)
    is_answer = len(predicted) == 1 and len(scores) == 1 and has_truth
    return LabelledTable(table, (predicted[0], scores[0]) if is_answer else None)


def _pycaret_columns(table: Table, label: str | None) -> tuple[str, str] | None:
    """PyCaret adds its two columns to the data, which hold the truth."""
    answer = next((pair for pair in _PYCARET if table.columns[-2:] == pair and label != pair[0]), None)
    if answer is None or answer == _PYCARET[0]:
        return answer
    said, scores = set(table.codes(answer[0])[1]), table.numbers_or_nan(answer[1])
    is_top = bool(((scores >= 1 / max(len(said), 2)) & (scores <= 1)).all())
    is_thresholded = said <= {"0", "1"} and ((table.numbers_or_nan(answer[0]) == 1) == (scores >= 0.5)).all()
    has_truth = any(set(table.codes(column)[1]) == said for column in table.columns[:-2])
    return answer if (has_truth or label) and (is_top or is_thresholded) else None


def _read_pycaret(files: Files, label: str | None) -> LabelledTable:
    table = files[0].table
    return LabelledTable(table, next((pair for pair in _PYCARET if set(pair) <= set(table.columns)), None))


def _format(
    key: str,
    title: Message,
    looks_like: Message,
    fits: Callable[[Table, Any], object],
    read: Any,
    **more: Any,
) -> Format[str | None, LabelledTable]:
    """The request is the column that the user names as the truth."""

    def claim(files: Files, label: str | None) -> Files:
        return files if fits(files[0].table, label) else ()

    return Format(key, title, looks_like, ("table", "json", "text"), claim, read, **more)


FORMATS = (
    _format(
        "transformers",
        Message("Transformers' pipeline"),
        Message("labels such as LABEL_1, with the confidence in that label"),
        lambda table, _: _spelled(table, _TRANSFORMERS_LABEL),
        partial(_with_labels, _TRANSFORMERS_LABEL),
    ),
    _format(
        "fasttext",
        Message("fastText"),
        Message("labels such as __label__spam, with the confidence in that label"),
        lambda table, _: _spelled(table, _FASTTEXT_LABEL),
        partial(_with_labels, _FASTTEXT_LABEL),
    ),
    _format(
        "pycaret",
        Message("PyCaret"),
        Message("the data, then prediction_label and prediction_score, or Label and Score"),
        _pycaret_columns,
        _read_pycaret,
    ),
    _format(
        "table",
        Message("Table"),
        Message("a column of true labels, beside scores or predicted labels"),
        lambda table, _: True,
        lambda files, _: LabelledTable(files[0].table),
        is_plain=True,
    ),
)
