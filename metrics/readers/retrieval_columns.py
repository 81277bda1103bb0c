"""Which columns of a retrieval table hold the ids, the grades and the scores, and their values."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from metrics.arrays import Floats, Ints
from metrics.messages import InputError, Message, Notice, examples
from metrics.readers.score_tables import (
    MODEL_HEADINGS,
    MOST_MODELS,
    chosen_column,
    find_column,
    heading_key,
    holds_numbers,
    require_filled,
)
from metrics.readers.tables import Table
from metrics.readers.trec import is_trec_table
from metrics.retrieval.data import Names

HEADINGS = {
    "query": (
        "queryid", "qid", "topicid", "query", "topic", "questionid", "question", "q", "查询编号",
        "查询", "问题",
    ),
    "document": (
        "documentid", "docid", "docno", "corpusid", "passageid", "pid", "itemid", "document",
        "doc", "passage", "item", "文档编号", "文档",
    ),
    "relevance": (
        "relevance", "rel", "relevant", "isrelevant", "grade", "judgement", "judgment", "label",
        "target", "相关性", "相关度", "相关", "标签",
    ),
    "score": (
        "score", "similarity", "sim", "prediction", "pred", "得分", "分数", "相似度",
    ),
    "rank": (
        "rank", "position", "positioninlist", "排名",
    ),
}  # fmt: skip
_WORD_GRADES = dict.fromkeys(("true", "yes", "relevant", "是", "相关"), 1.0) | dict.fromkeys(
    ("false", "no", "irrelevant", "not relevant", "否", "不相关"), 0.0
)


def role_column(table: Table, role: str, wanted: str | None) -> str:
    # A TREC file has no headings to choose from, so an option meant for a table beside it does not apply.
    if wanted is not None and not (is_trec_table(table) and role in table.columns):
        return chosen_column(table, wanted)
    found = find_column(table.columns, HEADINGS[role])
    if found is None:
        raise InputError(
            Message("It is not in a TREC format, and no column is headed “{heading}”.", heading=role),
            Message(
                "Choose that column ({option}) among: {columns}.",
                option=f"--{role}",
                columns=examples(table.columns, 20),
            ),
            file=table.name,
        )
    if role == "relevance":
        rivals = [
            c for c in _headed(table.columns, role) if c != found and table.text(c) != table.text(found)
        ]
        if rivals:
            raise InputError(
                Message(
                    "These columns differ, and each could be the one to read: {columns}.",
                    columns=examples([found, *rivals]),
                ),
                Message(
                    "Choose that column ({option}) among: {columns}.",
                    option="--relevance",
                    columns=examples(table.columns, 20),
                ),
                file=table.name,
            )
    return found


def _headed(columns: Sequence[str], role: str) -> list[str]:
    # A repeated heading has its position after it.
    return [column for column in columns if heading_key(column.partition(" (")[0]) in HEADINGS[role]]


def tags_name_runs(table: Table) -> bool:
    """Whether the last field of a TREC run tells runs apart, and does not describe a query or a row."""
    tags, names = table.codes("tag")
    if not 1 < len(names) <= MOST_MODELS:
        return False
    queries, topics = table.codes("query")

    def pairs(codes: Ints) -> int:
        return len(np.unique(queries.astype(np.int64) * len(table) + codes))

    tagged = pairs(tags)
    if tagged == len(topics):
        return len(names) < len(topics)
    if pairs(table.codes("document")[0]) < len(table):
        return True
    return pairs(table.codes("rank")[0]) < len(table) and 2 * len(names) <= len(table)


def spare_columns(table: Table, taken: Sequence[str | None]) -> list[str]:
    unscored = {
        "iteration",
        "iter",
        "q0",
        "id",
        "index",
        "column1",
        "unnamed0",
        *MODEL_HEADINGS,
        *HEADINGS["query"],
        *HEADINGS["document"],
    }
    return [column for column in table.columns if column not in taken and heading_key(column) not in unscored]


def read_ids(table: Table, columns: Sequence[str]) -> tuple[Names, Names]:
    def names(column: str) -> Names:
        require_filled(table, column)
        codes, texts = table.codes(column)
        # A spreadsheet or a DataFrame turns the id 7 into 7.0.
        if all(text.endswith(".0") and text[:-2].isdigit() for text in texts):
            texts = [text[:-2] for text in texts]
        return np.array(texts, dtype=object)[codes]

    return names(columns[0]), names(columns[1])


def read_grades(table: Table, column: str) -> Floats:
    codes, texts = table.codes(column)
    if all(text.casefold() in _WORD_GRADES for text in texts):
        return np.array([_WORD_GRADES[text.casefold()] for text in texts])[codes]
    return table.numbers(column)


def looks_like_grades(values: Floats) -> bool:
    return bool((values % 1 == 0).all()) and len(np.unique(values)) <= 12


def score_columns(table: Table, taken: Sequence[str | None]) -> list[str]:
    spare = spare_columns(table, [*taken, *_headed(table.columns, "relevance")])
    if score := find_column(spare, HEADINGS["score"]):
        return [c for c in _headed(spare, "score") if c == score or holds_numbers(table, c)]
    rank = find_column(spare, HEADINGS["rank"])
    numeric = [
        column for column in spare if column != rank and not np.isnan(table.numbers_or_nan(column)).all()
    ]
    if not numeric and rank is None:
        raise InputError(
            Message("It has no scores or ranks, so it is not a run."),
            Message(
                "Give the judgements (qrels) first and the runs after them, or choose the score column "
                "(--score)."
            ),
            file=table.name,
        )
    return [rank] if rank and len(numeric) != 1 else numeric


def ranking_scores(table: Table, query: str, column: str) -> tuple[Floats, tuple[Notice, ...]]:
    """Values by which the highest comes first."""
    values = table.numbers(column)
    # MS MARCO's runs are "query document rank", with no header to say so.
    bare_ranks = (
        column == "value" and len(values) > 0 and values.min() in (0, 1) and bool((values % 1 == 0).all())
    )
    if bare_ranks or heading_key(column) in (*HEADINGS["rank"], "distance", "dist"):
        notice = Notice(
            "lowest_first",
            "{file} gives ranks or distances and no scores, so the lowest value comes first.",
            file=table.name,
        )
        return -values, (notice,)
    rank = find_column(table.columns, HEADINGS["rank"])
    if rank is not None and _ignores_ranks(table.codes(query)[0], table.numbers_or_nan(rank), values):
        notice = Notice(
            "ranks_disagree",
            "{file}: the scores do not fall as the rank grows. As in trec_eval, the scores decide the order "
            "and the ranks are ignored.",
            file=table.name,
        )
        return values, (notice,)
    return values, ()


def _ignores_ranks(queries: Ints, ranks: Floats, scores: Floats) -> bool:
    """Some systems write one rank throughout, and that contradicts nothing."""
    rank_steps = np.sign(np.diff(ranks))
    steps = (rank_steps * np.sign(np.diff(scores)))[(np.diff(queries) == 0) & (np.abs(rank_steps) > 0)]
    return len(steps) > 0 and not (steps < 0).any()
