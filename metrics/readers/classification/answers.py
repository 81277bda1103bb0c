"""A table of predictions that lacks the true labels, beside the table that holds them."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from metrics.classification.data import Predictions
from metrics.core.arrays import Ints, Values
from metrics.core.natural_order import natural_key
from metrics.messages import InputError, Message, Notice, Repair, choose_among, examples
from metrics.options import Options
from metrics.readers.classification.columns import names_a_score
from metrics.readers.classification.label_columns import (
    LabelColumns,
    bare_truth,
    by_style,
    marked_truth,
    read_flags,
)
from metrics.readers.classification.label_lists import may_list_labels
from metrics.readers.classification.multilabel import list_column, refuse_empty_rows, wide_truth
from metrics.readers.classification.reading import read_classifiers, refuse_total
from metrics.readers.classification.roles import CONFIDENCE, LABEL, PREDICTED, SAMPLE_ID
from metrics.readers.tables.grids import to_column
from metrics.readers.tables.reading import read_table
from metrics.readers.tables.score_tables import require_filled, table_with_rows
from metrics.readers.tables.sheet_choice import TableWish
from metrics.readers.tables.table import Table

_ENDS_IN_ID = re.compile(r".*(_id|Id|ID|_name)")
_AROUND_A_STEM = re.compile(r"^.*[/\\]|\.[A-Za-z][A-Za-z0-9]{1,3}$")
_NAMES_THE_TRUTH = re.compile(r"truth|gold|solution|answer|label|(^|[\W_])(gt|true)([\W_]|$)", re.IGNORECASE)


def _id_column(table: Table) -> str | None:
    first = table.columns[0]
    # A label may be called “person”.
    named = [each for each in SAMPLE_ID.find_all(table.columns) if not _holds_label_values(table, each)]
    is_key = _ENDS_IN_ID.fullmatch(first) or (len(table) > 5 and _is_key(table, first, of_text=True))
    later = (each for each in table.columns if _ENDS_IN_ID.fullmatch(each) and len(table) > 5)
    return SAMPLE_ID.find(named) or (first if is_key else next((e for e in later if _is_key(table, e)), None))


def _is_key(table: Table, column: str, *, of_text: bool = False) -> bool:
    """Whether it could tell the rows apart, whatever its heading. A list of labels can differ in each row."""
    if len(table.columns) < 2 or names_a_score(column) or LABEL.find([column]) or list_column([column]):
        return False
    values = table.numbers_or_nan(column)
    if (values % 1 > 0).any() or (of_text and not np.isnan(values).all()):
        return False
    return len(table.codes(column)[1]) == len(table)


def _stems(ids: Sequence[str]) -> list[str]:
    return [_AROUND_A_STEM.sub("", each) for each in ids]


def _holds_label_values(table: Table, column: str) -> bool:
    """Flags or probabilities, which ids are not."""
    values = table.numbers_or_nan(column)
    return len(table) > 2 and bool(((values >= 0) & (values <= 1)).all())


def _ids(table: Table, column: str) -> list[str]:
    """Ids that were stacked with the scores in one array are saved as 902.0."""
    return [each.removesuffix(".0") if each[:-2].isdecimal() else each for each in table.text(column)]


def _comparable(own: list[str], wanted: list[str]) -> tuple[list[str], list[str]]:
    """One side may have paths, and the other bare names."""
    if set(own).isdisjoint(wanted) and len(set(_stems(wanted))) == len(set(wanted)):
        return _stems(own), _stems(wanted)
    return own, wanted


def _counts_up(table: Table, column: str) -> bool:
    return bool((np.diff(table.numbers_or_nan(column)) == 1).all())


def _counts_rows(table: Table, column: str) -> bool:
    return table.is_index(column) and _counts_up(table, column)


def _pairs_by_id(table: Table, pair_by: str | None) -> bool:
    if pair_by is None:
        repairs = [
            Repair({"pair_by": "id"}, Message("Its first column holds the ids.")),
            Repair({"pair_by": "order"}, Message("Its rows are in the order of the true labels.")),
        ]
        problem = Message("Its rows are numbered, and the true labels have those numbers in another order.")
        raise choose_among(problem, repairs, file=table.name)
    return pair_by == "id"


def _other_columns(table: Table) -> list[str]:
    ids = _id_column(table)
    return [each for each in table.columns if each != ids and not table.is_index(each)]


def _from_one_hot(table: Table) -> Table:
    """A column of 0 and 1 for each class, as in ISIC's ground truth, becomes a column of labels."""
    others = _other_columns(table)
    if len(others) < 2 or LABEL.find(others):
        return table
    marks = np.column_stack([table.numbers_or_nan(each) for each in others])
    if not (np.isin(marks, (0, 1)).all() and (marks.sum(axis=1) == 1).all()):
        return table
    kept = {heading: cells for heading, cells in table.cells.items() if heading not in others}
    return replace(table, cells=kept | {"label": to_column(np.array(others)[marks.argmax(axis=1)].tolist())})


def _with_numbered_header(table: Table) -> Table:
    """pandas heads a matrix “,0,1,2”, which passes for a row."""
    first = [table.cell(each, 0).removesuffix(".0") for each in table.columns] if len(table) > 1 else []
    if table.has_header or len(first) < 3 or first != ["", *map(str, range(len(first) - 1))]:
        return table
    cells = dict(zip([table.columns[0], *first[1:]], table.cells.values(), strict=True))
    return replace(table, cells=cells, has_header=True).take(np.arange(len(table)) > 0)


def _label_columns(table: Table) -> LabelColumns:
    """Those of a truth that has a column of 0 and 1 for each label."""
    others = _other_columns(table)
    found = marked_truth(table, others) or ({} if list_column(others) else bare_truth(table, others))
    return found if len(found) > 1 else {}


def _is_wide_truth(table: Table) -> bool:
    if not (labels := _label_columns(table)) or wide_truth(table):
        return False
    others = [each for each in _other_columns(table) if each not in labels.values()]
    is_answer = all(map(names_a_score, labels.values()))
    return not (is_answer or any(names_a_score(each) or _holds_label_values(table, each) for each in others))


def truth_among(sources: Sequence[Any], options: Options) -> int | None:
    """Of tables that are given together, the one that holds only the truth, if any cannot be scored alone."""
    tables = {}
    for at, source in enumerate(sources):
        with suppress(InputError):
            table = table_with_rows(source, TableWish(options.sheet), options.encoding)
            tables[at] = _from_one_hot(_with_numbered_header(table))
    labels = {at: _label_in(table, options.label) for at, table in tables.items()}
    if all(labels[at] and len(_other_columns(table)) > 1 for at, table in tables.items()):
        return None
    found = [
        at
        for at, table in tables.items()
        if (
            _is_narrow_truth(table, label, options)
            if (label := labels[at])
            else not options.label and _is_wide_truth(table)
        )
    ]
    return max(found, key=lambda at: bool(_NAMES_THE_TRUTH.search(Path(tables[at].name).stem)), default=None)


def _is_narrow_truth(table: Table, label: str, options: Options) -> bool:
    # “1,2” may be a fraction, but not beside “1,2,3”.
    if (table.numbers_or_nan(label) % 1 > 0).any() and all(each.count(",") < 2 for each in table.text(label)):
        return False
    return not any(names_a_score(each) for each in table.columns if each != label or not options.label)


def _label_in(table: Table, chosen: str | None) -> str | None:
    # Kaggle's solution files say in “Usage” which leaderboard a row is for.
    others = [each for each in _other_columns(table) if each != "Usage"]
    if len(others) == 2 and not list_column(others) and len(table) > 5 and _is_key(table, others[0]):
        others = others[1:] if _id_column(table) is None and not _is_key(table, others[1]) else others
    found = chosen or (others[0] if len(others) == 1 else list_column(others))
    return found if found in table.columns else None


class AnswerKey:
    def __init__(self, source: Any, options: Options) -> None:
        table = table_with_rows(source, TableWish(options.sheet, "truth_sheet"), options.encoding)
        table = _with_numbered_header(table)
        self.table = table = table if options.label else _from_one_hot(table)
        self.id = _id_column(table)
        self.label_columns = {} if options.label else _label_columns(table)
        """Empty unless the table has a column for each label. Then there is no one `label` column."""
        if self.label_columns:
            read_flags(table, self.label_columns.values())  # A bad cell is named with this table's row.
        if (found := "" if self.label_columns else _label_in(table, options.label)) is None:
            raise InputError(
                Message(
                    "The column of true labels is not among {names}.",
                    names=examples(_other_columns(table), 10),
                ),
                Message("Name it “label”, or choose it with --label."),
                file=table.name,
            )
        self.label = found
        first = table.columns[0]
        if self.id is None and first != found and len(table) > 5 and _is_key(table, first):
            self.id = first
        # A fault of this table would otherwise be laid on every table that is scored against it.
        if self.id:
            require_filled(table, self.id)
            refuse_total(table, self.id)

    @property
    def fields(self) -> dict[str, Values]:
        """The columns that are neither ids nor labels."""
        labels = {self.label, *self.label_columns.values()}
        return {each: self.table.values(each) for each in _other_columns(self.table) if each not in labels}

    @property
    def may_be_multilabel(self) -> bool:
        return bool(self.label_columns) or may_list_labels(self.table.codes(self.label)[1])

    @classmethod
    def of(cls, data: Predictions) -> AnswerKey:
        """The true labels in a classifier's table."""
        ids = {} if data.ids is None else {"id": data.ids}
        if data.multilabel:
            flags = {f"true_{name}": data.truth[:, at] for at, name in enumerate(data.classes)}
            return cls(pd.DataFrame(ids | flags), Options())
        return cls(pd.DataFrame(ids | {"label": np.array(data.classes)[data.truth]}), Options())

    def beside(
        self, source: Any, options: Options, choices: dict[str, Sequence[str]]
    ) -> dict[str, Predictions]:
        """The models in a table. It joins by id where both have one, and else row by row."""
        table = read_table(source, TableWish(options.sheet), encoding=options.encoding)
        table = _with_numbered_header(table)
        key_id, own_id = self._id_columns(table)
        if key_id and self._numbers_rows_like_ids(table, key_id, own_id):
            own_id = table.columns[0] if _pairs_by_id(table, options.pair_by) else None
        for each in (self.table, table) if self.may_be_multilabel else ():
            if len(each.columns) == 1 and may_list_labels(each.codes(each.columns[0])[1]):
                refuse_empty_rows(each)
        rows = self._rows_of(table, key_id, own_id)
        kept = [each for each in table.columns if each not in (own_id, self.id) and not table.is_index(each)]
        if not (own_id or table.has_header) and len(table) > 5 and _is_key(table, kept[0]):
            kept = kept[1:]  # The rows' numbers, under pandas' “,0”.
        columns = {each: table.values(each)[rows] for each in kept}
        label, truth, columns = self._with_truth(table, columns, options.score)
        if "prediction" in columns and "prediction" not in kept:
            options = options.updated(
                {"score": [e if e in columns else "prediction" if e in kept else e for e in options.score]}
            )
        try:
            # Errors name the file's own rows, and a row without labels on either side stays.
            cells = {heading: to_column(values) for heading, values in (truth | columns).items()}
            joined = Table(table.name, cells, table.rows[rows])
            found = read_classifiers(joined, options.updated({"label": label, "sheet": None}), choices)
        except InputError as error:
            self._place(error, table, rows, kept)
            raise
        finally:
            choices |= {"sheet": table.sheets, "label": self.table.columns, "score": kept}
        ids = np.array(self.table.text(self.id), dtype=object) if self.id else None
        fields, notices = self.fields, self._order_notices(table, key_id, own_id)
        return {
            name: replace(each, ids=ids, fields={**fields, **each.fields}, notices=(*notices, *each.notices))
            if len(each.truth) == len(self.table)
            else each
            for name, each in found.items()
        }

    def _place(self, error: InputError, table: Table, rows: Ints, headings: Sequence[str]) -> None:
        """The joined table has both files' columns, with the answers under a heading of ours."""
        values, error.file = error.problem.values, table.name
        if values.get("column") == "prediction" and "prediction" not in headings:
            values["column"] = self.label if self.label in headings else headings[0]
        elif values.get("column") == self.label and error.place:
            at = np.flatnonzero(table.rows[rows] == error.place.values["number"])[0]
            error.file, error.place = self.table.name, self.table.place(at)

    def is_answered_by(self, source: Any, options: Options) -> bool:
        """Whether a table is about these samples, as a training log or the training set is not."""
        table = read_table(source, TableWish(options.sheet), encoding=options.encoding)
        key_id, own_id = self._id_columns(table)
        if key_id and own_id:
            return self._shared_ids(table, key_id, own_id) > 0
        return abs(len(table) - len(self.table)) <= 1

    def _id_columns(self, table: Table) -> tuple[str | None, str | None]:
        """The truth's and the table's. Their values count before their headings."""
        if self.id and self.id in table.columns:
            return self._names_beside_numbers(table, self.id) or (self.id, self.id)
        named = _id_column(table)
        keys = [each for each in self.table.columns if each == self.id or _is_key(self.table, each)]
        own = [each for each in table.columns if each == named or _is_key(table, each)]
        shared = {
            (key, column): self._shared_ids(table, key, column)
            for key in keys
            for column in own
            # A count of the rows says nothing of the samples, though the ids may be 0, 1, 2 too.
            if key != self.label and not _counts_rows(table, column)
        }
        best = max(
            shared, key=lambda pair: (shared[pair], pair[0] == pair[1], pair[1] == named), default=None
        )
        return best if best and 2 * shared[best] > min(len(table), len(self.table)) else (self.id, named)

    def _numbers_rows_like_ids(self, table: Table, key_id: str, own_id: str | None) -> bool:
        """pandas numbers the rows 0, 1, 2 under no heading, and a shuffled truth may have just those ids."""
        first = table.columns[0]
        is_unnamed = own_id is None or (own_id == first and not table.has_header)
        if not (is_unnamed and len(table.columns) > 1 and _counts_up(table, first)):
            return False
        own, wanted = _ids(table, first), _ids(self.table, key_id)
        return own != wanted and sorted(own) == sorted(wanted)

    def _names_beside_numbers(self, table: Table, numbers: str) -> tuple[str, str] | None:
        """Each side may have numbered its own rows, so names that both have count first."""
        if np.isnan(self.table.numbers_or_nan(numbers)).any():
            return None
        for key in (each for each in self.table.columns if _is_key(self.table, each, of_text=True)):
            for column in (each for each in table.columns if _is_key(table, each, of_text=True)):
                own, wanted = _comparable(_ids(table, column), _ids(self.table, key))
                if key != self.label and len(table) > 5 and sorted(own) == sorted(wanted):
                    return key, column
        return None

    def _shared_ids(self, table: Table, key_id: str, own_id: str) -> int:
        return len(set(_stems(_ids(self.table, key_id))) & set(_stems(_ids(table, own_id))))

    def _order_notices(self, table: Table, key_id: str | None, own_id: str | None) -> list[Notice]:
        if key_id and own_id:
            return []
        first = table.columns[0]
        column = own_id or (first if len(table) > 5 and _is_key(table, first) else None)
        if not column or (ids := table.text(column)) in (sorted(ids), sorted(ids, key=natural_key)):
            return []
        notice = Notice(
            "joined_by_row",
            "{file}: its “{column}” is not in order and matches no ids of the truth, so the rows are paired "
            "as they stand.",
            file=table.name,
            column=column,
        )
        return [notice]

    def _adds_no_answer(self, heading: str, values: Values) -> bool:
        """Whether a column is the confidence in a label, or Kaggle's Usage."""
        numbers = pd.to_numeric(pd.Series(values), errors="coerce")
        classes = len(self.table.codes(self.label)[1])
        if CONFIDENCE.find([heading]) and numbers.max() > 50:
            numbers = numbers / 100
        # A column of ones may be a model that always says yes.
        is_top = numbers.between(1 / max(classes, 2), 1.001).all() and numbers.min() < 1
        return heading == "Usage" or bool(is_top and (len(numbers) > 5 or heading.lower().startswith("conf")))

    def _with_truth(
        self, table: Table, columns: dict[str, Values], chosen: Sequence[str]
    ) -> tuple[str | None, dict[str, Any], dict[str, Values]]:
        """The heading of the truth if it is one column, the truth's columns, and the model's."""
        if not self.label_columns:
            truth = self.table.values(self.label)
            # Under the key's own heading stand the answers, unless they copy the truth beside others.
            own = columns.pop(self.label, None)
            has_other = self.label not in chosen and not all(
                self._adds_no_answer(*each) for each in columns.items()
            )
            if own is not None and not (has_other and np.array_equal(own.astype(str), truth.astype(str))):
                columns = {"prediction": own, **columns}
            elif len(columns) == 1 and not PREDICTED.find(columns):
                # Classes such as 1 and 2 would pass for scores.
                ((heading, values),), classes = columns.items(), set(truth.astype(str))
                is_score = names_a_score(heading) and classes <= {"0", "1"}
                if set(values.astype(str)) <= classes and not is_score:
                    columns = {"prediction": values}
            return self.label, {self.label: truth}, columns
        flags = read_flags(self.table, self.label_columns.values())
        # A model's own table may hold the truth too, which is not its answer.
        copied = wide_truth(table).values()
        names = {column: label for label, column in self.label_columns.items()}
        columns = {names.get(each, each): own for each, own in columns.items() if each not in copied}
        if max(map(len, by_style(columns, self.label_columns).values()), default=0) > 1:
            return None, {f"true_{name}": flags[:, at] for at, name in enumerate(self.label_columns)}, columns
        # The answers are lists, so the truth is written as they are.
        answer = list_column(list(columns)) or next(iter(columns), "")
        columns = {"prediction" if each == answer else each: own for each, own in columns.items()}
        lists = [json.dumps([*compress(self.label_columns, row)]) for row in flags.tolist()]
        return "true_labels", {"true_labels": np.array(lists, dtype=object)}, columns

    def _check_one_label_each(self, key_id: str) -> None:
        """A truth with a row for each label of a sample would pass for samples of one class each."""
        if self.label_columns:
            return
        pairs = pd.DataFrame({"id": self.table.text(key_id), "label": self.table.codes(self.label)[0]})
        ids = pairs.drop_duplicates()["id"]
        if not ids.is_unique:
            raise InputError(
                Message(
                    "Some ids have several rows: {names}.", names=examples(ids[ids.duplicated()].unique())
                ),
                Message("Give each sample one row, with its labels as a list such as cat;dog."),
                file=self.table.name,
            )

    def _rows_of(self, table: Table, key_id: str | None, own_id: str | None) -> Ints:
        if key_id and own_id:
            own, wanted = _comparable(_ids(table, own_id), _ids(self.table, key_id))
            ids = pd.Index(own)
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
                self._check_one_label_each(key_id)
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
