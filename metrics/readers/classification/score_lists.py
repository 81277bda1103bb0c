"""A column that holds all of a row's scores, as Transformers and Spark write them."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metrics.messages import InputError, Message
from metrics.readers.classification.label_lists import vectors_in
from metrics.readers.classification.roles import LABEL
from metrics.readers.files import limits
from metrics.readers.files.json_text import nested_value
from metrics.readers.tables import grids
from metrics.readers.tables.roles import find_column, heading_key
from metrics.readers.tables.score_tables import first_cells
from metrics.readers.tables.table import Table

_HOLDS_SCORES = re.compile(r"y?(pred(icted)?)?(scores?|prob(a|s|ability|abilities)?|logits?)")
_HOLDS_ANSWERS = re.compile(rf"{_HOLDS_SCORES.pattern}|pred(iction)?s?|outputs?|results?")
_LABEL_LISTS = ("labels", "classes", "predictedlabels", "displaynames", "top5")
_SCORE_LISTS = ("scores", "probs", "probabilities", "confidences", "top5conf")
_NUMBERS = re.compile(r"\[[\d\s.,eE+-]+\]")


def with_lists_spread(table: Table) -> Table:
    """`logits` becomes `logits_0`, `logits_1` and so on. A list of one number becomes that number."""
    table = _with_named_scores(table)
    cells: dict[str, pa.Array] = {}
    for heading, column in table.cells.items():
        is_lists = _HOLDS_SCORES.fullmatch(heading_key(heading)) and _NUMBERS.fullmatch(
            "".join(first_cells(table, heading, 1))
        )
        cells |= _spread(table, heading) if is_lists else {heading: column}
    return replace(table, cells=cells)


def _with_named_scores(table: Table) -> Table:
    """Scores that come with their labels are in the order of their size, and not of the classes."""
    firsts = {each: nested_value("".join(first_cells(table, each, 1))) for each in table.columns}
    lists = [heading for heading, first in firsts.items() if isinstance(first, list)]
    beside = [found for names in (_LABEL_LISTS, _SCORE_LISTS) if (found := find_column(lists, names))]
    if (
        beside
        and vectors_in(first_cells(table, beside[0], 20)) is not None
        and not LABEL.find(each for each in table.columns if each not in beside)
    ):
        beside = []  # These are the truth, as a 0 or 1 for each label.
    alone = ([each] for each in table.columns if _HOLDS_ANSWERS.fullmatch(heading_key(each)))
    sources = next((own for own in (beside, *alone) if own and _by_label(*map(firsts.get, own))), [])
    if not sources:
        return table
    rows = [_by_label(*map(nested_value, row)) for row in zip(*map(table.text, sources), strict=True)]
    if not all(rows):
        raise InputError(
            Message("The lists in column “{column}” differ in length.", column=sources[-1]),
            Message("Give a score for each class in every row."),
            file=table.name,
            place=table.place(rows.index({})),
        )
    if len(rows[0]) > 1 and all(row.keys() == rows[0].keys() for row in rows):
        limits.check_classes(len(rows[0]), table.name)
        spread = {f"score_{name}": [row[name] for row in rows] for name in rows[0]}
    else:
        best = [max(row, key=row.__getitem__) for row in rows]
        spread = {"predicted_label": best, "score": [row[name] for row, name in zip(rows, best, strict=True)]}
    cells = {heading: column for heading, column in table.cells.items() if heading not in sources}
    if not cells.keys().isdisjoint(spread):
        return replace(table, cells=cells)
    return replace(table, cells=cells | {key: grids.to_column(values) for key, values in spread.items()})


def _by_label(value: Any, scores: Any = None) -> dict[str, Any]:
    """Each label's score, or nothing where the value is of another kind."""
    pairs: list[Any] = []
    if isinstance(value, dict) and value.keys() >= {"labels", "scores"}:
        value, scores = value["labels"], value["scores"]
    if isinstance(value, list) and isinstance(scores, list):
        pairs = list(zip(value, scores, strict=True)) if len(value) == len(scores) else []
    elif isinstance(value, dict) and value.get("type") == 1 and isinstance(value.get("values"), list):
        pairs = list(enumerate(value["values"]))  # Spark's dense vector.
    elif isinstance(value, dict):
        pairs = [(value["label"], value.get("score"))] if "label" in value else list(value.items())
    elif isinstance(value, list) and all(isinstance(each, dict) for each in value):
        pairs = [(each.get("label"), each.get("score")) for each in value]
    is_sound = all(label is not None and type(score) in (int, float) for label, score in pairs)
    found = {str(label): score for label, score in pairs}
    return found if is_sound and len(found) == len(pairs) else {}


def _spread(table: Table, heading: str) -> dict[str, pa.Array]:
    inner = pc.utf8_trim(grids.as_text(table.cells[heading]), "[] \n")
    lists = pc.split_pattern_regex(inner, r"[\s,]+")
    lengths = np.array(pc.list_value_length(lists))
    if (odd := lengths != lengths[0]).any():
        raise InputError(
            Message("The lists in column “{column}” differ in length.", column=heading),
            Message("Give a score for each class in every row."),
            file=table.name,
            place=table.place(int(odd.argmax())),
        )
    limits.check_classes(int(lengths[0]), table.name)
    names = [heading] if lengths[0] == 1 else [f"{heading}_{at}" for at in range(lengths[0])]
    return {name: pc.list_element(lists, at) for at, name in enumerate(names)}
