"""Which columns of a retrieval table hold the ids, the grades and the scores, and their values."""

from __future__ import annotations

import re
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from metrics.core.arrays import Floats, Ints
from metrics.core.spelling import plain_form
from metrics.messages import InputError, Message, Notice, Repair, choose_among, examples
from metrics.readers.files import limits
from metrics.readers.retrieval.trec import is_trec_table
from metrics.readers.tables.roles import MODEL, Role, columns_differ, heading_key
from metrics.readers.tables.score_tables import holds_numbers, require_filled, which_scores
from metrics.readers.tables.table import Table
from metrics.retrieval.data import Names

QUERY = Role("query", "queryid qid topicid query topic questionid question q 查询编号 查询 问题")
DOCUMENT = Role(
    "document", "docno documentid docid corpusid passageid pid itemid document doc passage item 文档编号 文档"
)
RELEVANCE = Role(
    "relevance",
    "relevance rel relevant isrelevant grade judgement judgment label target 相关性 相关度 相关 标签",
    conflict=columns_differ,
)
SCORE = Role("score", "score similarity sim prediction pred 得分 分数 相似度")
RANK = Role("rank", "rank ranking position pos positioninlist 排名")
ROLES = (QUERY, DOCUMENT, RELEVANCE, SCORE, RANK)
_METHOD = Role("model", "method retriever ranker algorithm engine tag runtag name 方法")
_NO_SCORE = Role("other", f"iteration iter q0 id {MODEL.synonyms} {QUERY.synonyms} {DOCUMENT.synonyms}")
_NAMES_A_SCORE = re.compile(r"score|sim|logit|prob|得分|分数|相似度")
_LOWEST_FIRST = re.compile(r"\b(ranks?|ranking|pos|position|distances?|dist|l2|排名|距离)\b")
_SCIENTIFIC = re.compile(r"\d(?:\.(\d+))?E\+(\d\d)")
_WORD_GRADES = dict.fromkeys(("true", "yes", "relevant", "是", "相关"), 1.0) | dict.fromkeys(
    ("false", "no", "irrelevant", "not relevant", "否", "不相关"), 0.0
)


def role_column(table: Table, role: Role, chosen: str | None) -> str:
    # A TREC file has no headings to choose from, so an option meant for a table beside it does not apply.
    if is_trec_table(table) and role.name in table.columns:
        return role.name
    missing = Message("It is not in a TREC format, and no column is headed “{heading}”.", heading=role.name)
    return role.match(table, chosen, missing)


def tags_name_runs(table: Table) -> bool:
    """Whether the last field of a TREC run tells runs apart, and does not describe a query or a row."""
    tags, names = table.codes("tag")
    if not 1 < len(names) <= limits.MODELS:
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


def runs_column(table: Table, ids: Sequence[str], taken: Sequence[str]) -> str | None:
    """The column that names each row's run. A vaguer heading counts where a query has a document twice."""
    free = [column for column in table.columns if column not in (*ids, *taken)]
    if sure := MODEL.find(free):
        return sure
    vague = None if is_trec_table(table) else _METHOD.find(free)
    if vague is None or len(table.codes(vague)[1]) > limits.MODELS:
        return None
    pairs = table.codes(ids[0])[0].astype(np.int64) * len(table) + table.codes(ids[1])[0]
    told_apart = len(np.unique(pairs * limits.MODELS + table.codes(vague)[0]))
    return vague if told_apart > len(np.unique(pairs)) else None


def spare_columns(table: Table, taken: Sequence[str | None]) -> list[str]:
    named = (column for column in table.columns if not table.is_index(column))
    return [column for column in named if column not in taken and not _NO_SCORE.find([column])]


def read_ids(table: Table, columns: Sequence[str]) -> tuple[Names, Names]:
    def names(column: str) -> Names:
        require_filled(table, column)
        codes, texts = table.codes(column)
        texts = [text if text.isascii() and "E+" not in text else _plain_id(text) for text in texts]
        # A spreadsheet or a DataFrame turns the id 7 into 7.0.
        if all(text.endswith(".0") and text[:-2].isdigit() for text in texts):
            texts = [text[:-2] for text in texts]
        return np.array(texts, dtype=object)[codes]

    return names(columns[0]), names(columns[1])


def _plain_id(text: str) -> str:
    """Without full-width letters. 1.2E+01 is 12, but 1.2E+02 may have lost a digit, and stays."""
    text = plain_form(text)
    found = _SCIENTIFIC.fullmatch(text)
    if found and len(found[1] or "") >= int(found[2]) and (number := Decimal(text)) == int(number):
        return str(int(number))
    return text


def may_hold_grades(table: Table, column: str) -> bool:
    """Numbers, or a few words such as “good” and “bad”."""
    texts = table.codes(column)[1]
    is_known = any(text.casefold() in _WORD_GRADES for text in texts)
    return is_known or 1 < len(texts) <= 5 or not np.isnan(table.numbers_or_nan(column)).all()


def read_grades(table: Table, column: str) -> Floats:
    codes, texts = table.codes(column)
    if all(text.casefold() in _WORD_GRADES for text in texts):
        return np.array([_WORD_GRADES[text.casefold()] for text in texts])[codes]
    return table.numbers(column)


def looks_like_grades(values: Floats) -> bool:
    return bool((values % 1 == 0).all()) and len(np.unique(values)) <= 12


def score_columns(table: Table, ids: Sequence[str]) -> list[str]:
    spare = spare_columns(table, [*ids, *RELEVANCE.find_all(table.columns)])
    if score := SCORE.find(spare):
        return [c for c in SCORE.find_all(spare) if c == score or holds_numbers(table, c)]
    rank = RANK.find(spare)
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
    if rank is None:
        return numeric
    # Beside ranks, a column of no known name is the score only if it gives the same order.
    if len(numeric) == 1 and not _is_lowest_first(numeric[0]):
        steps = _steps_by_rank(
            table.codes(ids[0])[0], table.numbers_or_nan(rank), table.numbers_or_nan(numeric[0])
        )
        if _NAMES_A_SCORE.search(heading_key(numeric[0])) or ((steps < 0).any() and not (steps > 0).any()):
            return numeric
    return [rank]


def guess_notices(table: Table, columns: Sequence[str]) -> tuple[Notice, ...]:
    """Of the columns that are read as scores only because they hold numbers."""
    guessed = [
        column
        for column in columns
        if not (SCORE.find([column]) or RANK.find([column]) or _is_lowest_first(column))
        and not _NAMES_A_SCORE.search(heading_key(column))
    ]
    # Beside the grades, a column for each run is the usual layout.
    if guessed and len(columns) > 1 and not RELEVANCE.find(table.columns):
        raise which_scores(table, columns)
    notice = Notice(
        "score_columns_inferred",
        "{file}: these columns are read as scores, the highest first: {columns}. Choose the score columns "
        "(--score) to change that.",
        file=table.name,
        columns=examples(guessed, 10),
    )
    return (notice,) if guessed and not is_trec_table(table) else ()


def _is_lowest_first(column: str) -> bool:
    words = re.sub(r"_|(?<=[a-z\d])(?=[A-Z])", " ", column).casefold()
    return bool(_LOWEST_FIRST.search(words)) and not _NAMES_A_SCORE.search(heading_key(column))


def _are_ranks(queries: Ints, values: Floats) -> bool:
    """Whole scores differ from ranks in that they tie, or fall down every query's list."""
    if not len(values) or values.min() not in (0, 1) or (values % 1).any():
        return False
    order = np.argsort(queries, kind="stable")
    steps = np.diff(values[order])[np.diff(queries[order]) == 0]
    distinct = len(np.unique(np.column_stack([queries, values]), axis=0))
    return distinct > 0.9 * len(values) and (bool((steps > 0).any()) or not (steps < 0).any())


def ranking_scores(
    table: Table, query: str, column: str, order_by: str | None
) -> tuple[Floats, tuple[Notice, ...]]:
    """Values by which the highest comes first."""
    values = table.numbers(column)
    # MS MARCO's runs are "query document rank", with no header to say so.
    if _is_lowest_first(column) or (column == "value" and _are_ranks(table.codes(query)[0], values)):
        notice = Notice(
            "lowest_first",
            "{file} gives ranks or distances and no scores, so the lowest value comes first.",
            file=table.name,
        )
        return -values, (notice,)
    if (rank := RANK.find(table.columns)) is None:
        return values, ()
    if order_by == "rank":
        return -table.numbers(rank), ()
    queries, ranks = table.codes(query)[0], table.numbers_or_nan(rank)
    if not order_by and _are_swapped(queries, ranks, values):
        notice = Notice(
            "ranks_swapped",
            "{file} has its ranks in the place of the scores, and the scores in theirs. Rank 1 comes first.",
            file=table.name,
        )
        return -values, (notice,)
    if _ignores_ranks(queries, ranks, values):
        if order_by is None:
            repairs = [
                Repair(
                    {"order_by": "rank"}, Message("Right where the scores are distances, or all the same.")
                ),
                Repair({"order_by": "score"}, Message("The highest score comes first, as in trec_eval.")),
            ]
            raise choose_among(Message("Its scores do not fall as the rank grows."), repairs, file=table.name)
        notice = Notice(
            "ranks_disagree",
            "{file}: the scores do not fall as the rank grows. As in trec_eval, the scores decide the order "
            "and the ranks are ignored.",
            file=table.name,
        )
        return values, (notice,)
    return values, ()


def _are_swapped(queries: Ints, ranks: Floats, scores: Floats) -> bool:
    """The scores count up from the first place, and the ranks are fractions or never reach it."""
    if not _are_ranks(queries, scores) or not (np.diff(scores) > 0).any():
        return False
    return bool((ranks % 1 > 0).mean() > 0.5 or (ranks.min() > 1 and (np.diff(ranks) < 0).mean() > 0.5))


def _ignores_ranks(queries: Ints, ranks: Floats, scores: Floats) -> bool:
    """Some systems write one rank throughout, and that contradicts nothing."""
    steps = _steps_by_rank(queries, ranks, scores)
    return len(steps) > 0 and ((steps > 0).sum() > 3 * (steps < 0).sum() or not steps.any())


def _steps_by_rank(queries: Ints, ranks: Floats, scores: Floats) -> Floats:
    """For neighbouring rows of one query: 1 where the score grows with the rank, and -1 where it falls."""
    order = np.lexsort((ranks, queries))
    rank_steps = np.sign(np.diff(ranks[order]))
    is_step = (np.diff(queries[order]) == 0) & (np.abs(rank_steps) > 0)
    return (rank_steps * np.sign(np.diff(scores[order])))[is_step]
