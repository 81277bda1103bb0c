"""Tables whose rows have any number of labels: a column for each label, or a list in a cell."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from metrics.classification.data import Predictions, no_shared_label
from metrics.classification.label_sets import marked
from metrics.classification.labels import class_name, in_class_order
from metrics.core.arrays import Floats, Ints
from metrics.core.spelling import alike_groups, one_spelling, similar_classes_question
from metrics.messages import InputError, Message, NeedsChoice, Notice, Repair, examples, place
from metrics.options import Options
from metrics.readers.classification.columns import holds_fractions, names_a_score
from metrics.readers.classification.label_columns import (
    LabelColumns,
    bare_truth,
    by_style,
    holds_flags,
    marked_truth,
    read_flags,
)
from metrics.readers.classification.label_lists import lists_in, separator_in, vectors_in, with_spaces_parted
from metrics.readers.classification.roles import LABEL, LABEL_LIST, PREDICTED, PREDICTED_LIST
from metrics.readers.files import limits
from metrics.readers.tables import grids
from metrics.readers.tables.roles import chosen_column
from metrics.readers.tables.score_tables import holds_numbers, unused_notices
from metrics.readers.tables.table import Table

_NO_LABEL = {
    "none",
    "no finding",
    "no findings",
    "no label",
    "no labels",
    "na",
    "n/a",
    "nan",
    "null",
    "-",
    "无",
}
_KIND_OF_COLUMN = re.compile(r"(?<![a-z])(y|pred[a-z]*|scores?|prob[a-z]*|logits?)(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class LabelModel:
    """Its matrices have a column for each label."""

    name: str
    columns: tuple[str, ...]
    scores: Floats | None = None
    predicted: Ints | None = None


@dataclass(frozen=True, eq=False)
class MultilabelTable:
    labels: tuple[str, ...]
    columns: tuple[str, ...]
    """The truth's."""
    truth: Ints
    models: Sequence[LabelModel]
    notices: tuple[Notice, ...] = ()

    def predictions(self, model: LabelModel, rows: Ints, positive: object) -> Predictions:
        scores, said = (None if each is None else each[rows] for each in (model.scores, model.predicted))
        read = Predictions.from_arrays(
            self.truth[rows], scores, predicted=said, classes=self.labels, positive=positive
        )
        return replace(read, notices=(*self.notices, *read.notices))


def read_multilabel(table: Table, options: Options) -> MultilabelTable | None:
    """None for a table that has one label a row."""
    chosen = [chosen_column(table, each) for each in options.score]
    if options.label is None and (truth := wide_truth(table, chosen)):
        return _from_columns(table, truth, chosen)
    label = chosen_column(table, options.label) if options.label else list_column(table.columns)
    return None if label is None else _from_lists(table, label, chosen, options)


def refuse_empty_rows(table: Table) -> None:
    """For a table of nothing but lists. Empty rows are passed over in reading, yet they may be samples."""
    gaps = np.flatnonzero(np.diff(table.rows) > 1)
    # A file that has passed through two systems may have an empty line after every row.
    if 0 < len(gaps) < len(table) - 1 and not any(table.cell(each, 0)[:1] == "[" for each in table.columns):
        raise InputError(
            Message("It is empty, and may be a sample without labels."),
            Message("Add a column of ids, or remove the row."),
            file=table.name,
            place=place("row", int(table.rows[gaps[0]]) + 1),
        )


def list_column(columns: Sequence[str]) -> str | None:
    return LABEL.find(columns) or LABEL_LIST.find(columns)


def wide_truth(table: Table, chosen: Sequence[str] = ()) -> LabelColumns:
    """The truth's columns, where a model has columns for two or more of the same labels."""
    columns = [each for each in table.columns if each not in chosen and not table.is_index(each)]
    truth = marked_truth(table, columns)
    is_marked = bool(truth)
    if not (is_marked or LABEL.find(columns)):
        truth = bare_truth(table, columns)
    spare = chosen or [each for each in columns if not is_marked or each not in truth.values()]
    styles = (
        [own for style, own in by_style(spare, truth).items() if is_marked or any(style)] if truth else []
    )
    widest = max(styles, key=len, default={})
    if len(widest) < 2:
        return {}
    return {label: column for label, column in truth.items() if label in widest or (is_marked and not chosen)}


def _from_columns(table: Table, truth: LabelColumns, chosen: Sequence[str]) -> MultilabelTable:
    labels = tuple(truth)
    limits.check_classes(len(labels), table.name)
    spare = [each for each in table.columns if each not in truth.values() and not table.is_index(each)]
    styles = by_style(chosen or spare, labels)
    widest = max(styles.values(), key=len)
    if missing := [label for label in labels if label not in widest]:
        keep = Repair({"score": list(widest.values())}, Message("Score the other labels alone."))
        raise NeedsChoice(
            Message("These classes have no score column: {labels}.", labels=examples(missing)),
            Message("Add a column named after each, or choose the score columns (--score)."),
            options=["score"],
            repairs=[keep],
        )
    models, notices = _column_models(table, styles, labels, is_chosen=bool(chosen))
    notices += _unused_scores(table, spare, models)
    named = {column for own in styles.values() if len(own) > 1 for column in own.values()}
    is_bare = all(class_name(column) == label for label, column in truth.items())
    if is_bare and (others := [each for each in spare if each not in named and holds_flags(table, each)]):
        notices += (
            Notice(
                "labels_without_scores",
                "These columns of 0 and 1 have no scores beside them, and are not read as labels: {columns}.",
                columns=examples(others, 10),
            ),
        )
    return MultilabelTable(labels, tuple(truth.values()), read_flags(table, truth.values()), models, notices)


def _column_models(
    table: Table, styles: dict[tuple[str, str], LabelColumns], labels: Sequence[str], *, is_chosen: bool
) -> tuple[list[LabelModel], tuple[Notice, ...]]:
    """A model for each style of heading that has all the labels."""
    models = []
    for style, own in styles.items():
        if set(labels) <= set(own):
            name, columns = "".join(style).strip(" _.:-=()[]") or "model", tuple(own[each] for each in labels)
            if all(holds_flags(table, each) for each in columns):
                models.append(LabelModel(name, columns, predicted=read_flags(table, columns)))
            else:
                models.append(LabelModel(name, columns, np.column_stack([*map(table.numbers, columns)])))
    return (models, ()) if is_chosen else _without_thresholded(models)


def _without_thresholded(models: list[LabelModel]) -> tuple[list[LabelModel], tuple[Notice, ...]]:
    """`pred_cat` beside `prob_cat` is the same model, after a threshold."""

    def owner(model: LabelModel) -> str:
        return re.sub(r"labels?|tags|[\W_]", "", _KIND_OF_COLUMN.sub("", model.name)).removeprefix("model")

    scored = {owner(model) for model in models if model.scores is not None}
    spare = [model for model in models if model.scores is None and owner(model) in scored]
    notices = tuple(
        Notice(
            "predicted_unused",
            "The counts come from the scores and the threshold, and not from the labels in “{column}”.",
            column=examples(model.columns, 2),
        )
        for model in spare
    )
    return [model for model in models if model not in spare], notices


def _from_lists(table: Table, label: str, chosen: Sequence[str], options: Options) -> MultilabelTable | None:
    spare = [each for each in chosen or table.columns if each != label and not table.is_index(each)]
    headed = {*PREDICTED.find_all(spare), *PREDICTED_LIST.find_all(spare), *LABEL.find_all(spare)[:1]}
    texts = [each for each in spare if not grids.is_numeric(table.cells[each])]
    if grids.is_numeric(table.cells[label]) and headed.isdisjoint(texts):
        return None
    cells = {each: table.codes(each) for each in (label, *(each for each in spare if each in headed))}
    numeric = [each for each in spare if each not in headed and holds_numbers(table, each)]

    def scored(names: Sequence[str]) -> int:
        return max(map(len, by_style(numeric, map(class_name, names)).values()), default=0)

    answers = [each for each in cells if each != label and not LABEL.find([each])]
    answers = [each for each in answers if not (table.numbers_or_nan(each) % 1 > 0).any()]
    distinct = [cells[each][1] for each in (label, *answers)]
    if (separator := separator_in(distinct, options.label_separator, scored, label)) is None:
        return None
    if options.label is None:
        LABEL.refuse_conflict(table, label, table.columns)
    cells |= {each: table.codes(each) for each in spare if each not in (*numeric, *cells)}
    if (vectors := vectors_in(cells[label][1])) is not None:
        return _from_vectors(table, label, vectors[cells[label][0]], numeric, cells)
    lists = {each: lists_in(own, separator) for each, (_, own) in cells.items()}
    lists |= with_spaces_parted({each: lists[each] for each in (label, *answers)})
    true_names = {name for row in lists[label] for name in row}
    for own in (vectors_in(cells[each][1]) for each in answers):
        if own is not None and true_names <= {*(places := [*map(str, range(own.shape[1]))])}:
            return _from_vectors(table, label, marked(lists[label], places)[cells[label][0]], numeric, cells)
    answers = [
        each for each in lists if each in answers or (each != label and _names(lists[each], true_names))
    ]
    answers = [each for each in answers if chosen or each in headed or names_a_score(each)] or answers
    lists = _with_spellings_settled({each: lists[each] for each in (label, *answers)}, options, table.name)
    seen = in_class_order(name for own in lists.values() for row in own for name in row)
    limits.check_classes(len(seen), table.name)
    styles, notices = by_style(numeric, seen), list[Notice]()
    widest = max(styles, key=lambda style: len(styles[style]), default=("", ""))
    has_scores = len(styles.get(widest, ())) > (1 if answers else 0)
    for name in [each for each in seen if each.casefold() in _NO_LABEL]:
        if name not in styles[widest] if has_scores else _stands_for_empty(name, [*lists.values()]):
            lists = {each: [[n for n in row if n != name] for row in own] for each, own in lists.items()}
            seen = tuple(each for each in seen if each != name)
            notices.append(Notice("label_means_none", "“{label}” is read as having no label.", label=name))
    if has_scores:
        seen = _scored_labels(table, label, lists[label], numeric, widest, is_chosen=bool(chosen))
        answers = [each for each in answers if all(set(row) <= set(seen) for row in lists[each])]
    for each in answers:
        _check_shared_labels(lists[label], lists[each])
    models = _column_models(table, by_style(numeric, seen), seen, is_chosen=True)[0] if has_scores else []
    models += [LabelModel(c, (c,), predicted=marked(lists[c], seen)[cells[c][0]]) for c in answers]
    return _listed(table, label, seen, marked(lists[label], seen)[cells[label][0]], models, numeric, notices)


def _stands_for_empty(name: str, columns: Sequence[list[list[str]]]) -> bool:
    """It is never beside another label, and some column has empty cells in its place."""
    is_alone = all(row == [name] for own in columns for row in own if name in row)
    return is_alone and any([] in own and [name] not in own for own in columns)


def _check_shared_labels(true_lists: Sequence[Sequence[str]], lists: Sequence[Sequence[str]]) -> None:
    """One side may have the labels' numbers, and the other their names."""
    true, said = (in_class_order(name for row in own for name in row) for own in (true_lists, lists))
    if len(true) > 1 and said and set(true).isdisjoint(said):
        raise no_shared_label(said, true)


def _from_vectors(
    table: Table,
    label: str,
    truth: Floats | Ints,
    numeric: Sequence[str],
    cells: dict[str, tuple[Ints, list[str]]],
) -> MultilabelTable:
    """`[0, 1, 1]` has a place for each label, so the labels are 0, 1, 2 and so on."""
    labels = tuple(map(str, range(truth.shape[1])))
    limits.check_classes(len(labels), table.name)
    if (odd := (truth % 1 > 0).any(axis=1)).any():
        raise InputError(
            Message("Column “{column}” holds measurements, and not classes.", column=label),
            Message("Check that the label column (--label) holds classes."),
            place=table.place(int(odd.argmax())),
        )
    models = _column_models(table, by_style(numeric, labels), labels, is_chosen=True)[0]
    for column, (codes, texts) in cells.items():
        if column != label and (own := vectors_in(texts)) is not None and own.shape[1] == len(labels):
            sides = (own[codes], None) if (own % 1 > 0).any() else (None, own[codes].astype(np.int8))
            models.append(LabelModel(column, (column,), *sides))
    return _listed(table, label, labels, truth.astype(np.int8), models, numeric, [])


def _listed(
    table: Table,
    label: str,
    labels: tuple[str, ...],
    truth: Ints,
    models: list[LabelModel],
    numeric: Sequence[str],
    notices: Sequence[Notice],
) -> MultilabelTable:
    if not models:
        raise InputError(
            Message(
                "Column “{column}” lists labels, and no column holds scores or predictions of them.",
                column=label,
            ),
            Message(
                "Add a score column named after each label ({labels}), or a column of predicted lists.",
                labels=examples(labels),
            ),
        )
    unused = _unused_scores(table, numeric, models)
    models, thresholded = _without_thresholded(models)
    return MultilabelTable(labels, (label,), truth, models, (*notices, *unused, *thresholded))


def _unused_scores(table: Table, columns: Sequence[str], models: Sequence[LabelModel]) -> tuple[Notice, ...]:
    """They may be the scores of a label, or of a model, that was not recognised."""
    taken = {column for model in models for column in model.columns}
    numeric = (each for each in columns if each not in taken and holds_numbers(table, each))
    return unused_notices([c for c in numeric if holds_fractions(table, c) and not holds_flags(table, c)])


def _names(rows: Sequence[Sequence[str]], known: set[str]) -> bool:
    """Whether most of what a column lists are these labels."""
    names = [name for row in rows for name in row]
    return 2 * sum(name in known for name in names) > len(names)


def _scored_labels(
    table: Table,
    label: str,
    true_lists: Sequence[Sequence[str]],
    numeric: Sequence[str],
    style: tuple[str, str],
    *,
    is_chosen: bool,
) -> tuple[str, ...]:
    """In the order of their columns. A heading such as `score_owl` is a label even if no row has it."""
    true_names = in_class_order(name for row in true_lists for name in row)
    bound = by_style(numeric, true_names).get(style, {})
    if missing := [name for name in true_names if name not in bound]:
        first = next(at for at, row in enumerate(true_lists) if missing[0] in row)
        raise InputError(
            Message("These classes have no score column: {labels}.", labels=examples(missing)),
            Message("Add a column named after each, or correct the label."),
            place=table.place(int((table.codes(label)[0] == first).argmax())),
        )
    names = {column: name for name, column in bound.items()}
    if any(style) or is_chosen:
        heading = re.compile("(.+)".join(map(re.escape, style)))
        names = {each: class_name(found[1]) for each in numeric if (found := heading.fullmatch(each))} | names
    return tuple(dict.fromkeys(names[each] for each in numeric if each in names))


def _with_spellings_settled(
    lists: dict[str, list[list[str]]], options: Options, file: str
) -> dict[str, list[list[str]]]:
    """The truth is the first column, and its commonest spelling is the one that is kept."""
    names = [name for own in lists.values() for row in own for name in row]
    spelling = one_spelling(names)
    uses = Counter(spelling.get(name, name) for row in next(iter(lists.values())) for name in row)
    groups = (
        alike_groups(spelling.get(name, name) for name in names) if options.similar_classes != "apart" else []
    )
    # A predicted “Cat” beside a true “cat” can only be that label.
    if options.similar_classes is None and (doubtful := [g for g in groups if sum(n in uses for n in g) > 1]):
        raise similar_classes_question(doubtful, file)
    merged = {name: min(group, key=lambda each: (-uses[each], each)) for group in groups for name in group}
    settled = {name: merged.get(plain := spelling.get(name, name), plain) for name in set(names)}
    return {column: [[settled[name] for name in row] for row in own] for column, own in lists.items()}
