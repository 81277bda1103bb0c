"""Labels that are, or may be, spellings of one class."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

import numpy as np

from metrics.classification.labels import MOST_CLASSES, Labels
from metrics.core.spelling import alike_form, alike_groups, one_spelling, similar_classes_question
from metrics.readers.classification.roles import LABEL, PREDICTED
from metrics.readers.tables import grids
from metrics.readers.tables.table import Table


def with_spellings_settled(table: Table, label: str, choice: str | None) -> Table:
    """Unicode forms are one name. Others that look alike are a question, which `choice` answers."""
    headed = dict.fromkeys([label, *PREDICTED.find_all(table.columns), *LABEL.find_all(table.columns)])
    coded = {each: table.codes(each) for each in headed if not grids.is_numeric(table.cells[each])}
    coded = {each: found for each, found in coded.items() if len(found[1]) <= MOST_CLASSES}
    spelling = one_spelling(text for _, texts in coded.values() for text in texts)
    counts: dict[str, Counter[str]] = {each: Counter() for each in headed}
    for column, (codes, texts) in coded.items():
        for text, count in zip(texts, np.bincount(codes).tolist(), strict=True):
            counts[column][spelling.get(text, text)] += count
    truth, merged = counts[label], {}
    classes = Labels.of(list(truth)).names
    known = set(map(alike_form, classes))
    for own in counts.values() if choice != "apart" else ():
        # “Yes” and “yes” are one already, and so are a predicted “Cat” and a true “cat”.
        groups = alike_groups([*classes, *Labels.of(list(own)).spelled_as(classes).names] if own else [])
        groups = [group for group in groups if alike_form(group[0]) in known]
        if groups and choice is None:
            raise similar_classes_question(groups, table.name)
        for group in groups:
            merged[alike_form(group[0])] = min(group, key=lambda name: (-truth[name], name))
    cells = dict(table.cells)
    for column, (codes, texts) in coded.items() if spelling or merged else ():
        names = [merged.get(alike_form(text), spelling.get(text, text)) for text in texts]
        cells[column] = grids.to_column(names).take(codes)
    return replace(table, cells=cells) if spelling or merged else table
