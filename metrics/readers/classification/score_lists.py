"""A column that holds each row's scores as one list, as Transformers and Spark write them."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metrics.messages import InputError, Message
from metrics.readers.files import limits
from metrics.readers.tables import grids
from metrics.readers.tables.column_names import heading_key
from metrics.readers.tables.score_tables import first_cells
from metrics.readers.tables.table import Table

_HOLDS_SCORES = re.compile(r"y?(pred(icted)?)?(scores?|prob(a|s|ability|abilities)?|logits?)")
_NUMBERS = re.compile(r"\[[\d\s.,eE+-]+\]")


def with_lists_spread(table: Table) -> Table:
    """`logits` becomes `logits_0`, `logits_1` and so on. A list of one number becomes that number."""
    cells: dict[str, pa.Array] = {}
    for heading, column in table.cells.items():
        is_lists = _HOLDS_SCORES.fullmatch(heading_key(heading)) and _NUMBERS.fullmatch(
            "".join(first_cells(table, heading, 1))
        )
        cells |= _spread(table, heading) if is_lists else {heading: column}
    return replace(table, cells=cells)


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
