"""A table of predictions that lacks the true labels, beside the table that holds them."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from metrics.classification.data import Predictions
from metrics.core.arrays import Ints
from metrics.messages import InputError, Message, examples
from metrics.options import Options
from metrics.readers.classification.reading import read_classifiers
from metrics.readers.classification.roles import LABEL, SAMPLE_ID
from metrics.readers.tables.reading import read_table
from metrics.readers.tables.sheet_choice import TableWish
from metrics.readers.tables.table import Table


class AnswerKey:
    def __init__(self, source: Any, options: Options) -> None:
        self.table = read_table(source, TableWish(options.sheet, "truth_sheet"), encoding=options.encoding)
        self.id = SAMPLE_ID.find(self.table.columns)
        others = [each for each in self.table.columns if each != self.id]
        found = options.label or (others[0] if len(others) == 1 else LABEL.find(others))
        if found is None or found not in self.table.columns:
            raise InputError(
                Message("The column of true labels is not among {names}.", names=examples(others, 10)),
                Message("Name it “label”, or choose it with --label."),
                file=self.table.name,
            )
        self.label = found

    @classmethod
    def of(cls, data: Predictions) -> AnswerKey:
        """The true labels in a classifier's table."""
        ids = {} if data.ids is None else {"id": data.ids}
        return cls(pd.DataFrame(ids | {"label": np.array(data.classes)[data.truth]}), Options())

    def beside(self, source: Any, options: Options) -> dict[str, Predictions]:
        """The models in a table. It joins by id where both have one, and else row by row."""
        table = read_table(source, TableWish(options.sheet), encoding=options.encoding)
        own_id = SAMPLE_ID.find(table.columns)
        rows = self._rows_of(table, own_id)
        kept = [each for each in table.columns if each != own_id and not table.is_index(each)]
        # The key's own heading holds the answers where it stands alone, and else a copy of the truth.
        columns = {each: table.values(each)[rows] for each in kept if each != self.label}
        if not columns and self.label in kept:
            columns = {"prediction": table.values(self.label)[rows]}
        frame = pd.DataFrame({self.label: self.table.values(self.label), **columns})
        try:
            return read_classifiers(frame, options.updated({"label": self.label}), {})
        except InputError as error:
            error.file = table.name
            raise

    def _rows_of(self, table: Table, own_id: str | None) -> Ints:
        if self.id and own_id:
            ids, wanted = pd.Index(table.text(own_id)), self.table.text(self.id)
            if not ids.is_unique:
                problem = Message(
                    "Some ids have several rows: {names}.", names=examples(ids[ids.duplicated()])
                )
            elif ((rows := ids.get_indexer(pd.Index(wanted))) < 0).any():
                absent = [wanted[at] for at in np.flatnonzero(rows < 0)]
                problem = Message(
                    "{count:,} id has no row: {names}.",
                    "{count:,} ids have no row: {names}.",
                    count=len(absent),
                    names=examples(absent),
                )
            else:
                return rows
        elif len(table) == len(self.table):
            return np.arange(len(table))
        else:
            problem = Message(
                "It has {count:,} row, and the truth has {theirs:,}.",
                "It has {count:,} rows, and the truth has {theirs:,}.",
                count=len(table),
                theirs=len(self.table),
            )
        raise InputError(problem, Message("Give one row for each sample of the test set."), file=table.name)
