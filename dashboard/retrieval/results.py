"""Runs' results as titled tables and as JSON, for the page, the command and the report alike."""

from __future__ import annotations

import pandas as pd

from dashboard.exports import result_json
from dashboard.language import later, tr, translate
from dashboard.paired_tests import pairs_table
from metrics.retrieval.evaluation import RetrievalResult

HEADINGS = {
    "run": later("Run"),
    "query": later("Query"),
    "relevant": later("Relevant"),
    "returned": later("Returned"),
    "relevant_returned": later("Relevant and returned"),
    "ap": "AP",
    "map": "MAP",
    "reciprocal_rank": later("Reciprocal rank"),
    "mrr": "MRR",
    "r_precision": later("R-precision"),
    "ndcg": "nDCG",
    "precision_at_k": "P@{k}",
    "recall_at_k": later("Recall@{k}"),
    "f1_at_k": "F1@{k}",
    "ndcg_at_k": "nDCG@{k}",
    "aupr": "AUPR",
    "rank": later("Rank"),
    "document": later("Document"),
    "score": later("Score"),
    "grade": later("Grade"),
    "precision": later("Precision"),
    "recall": later("Recall"),
}


def heading(key: str, k: int) -> str:
    return translate(HEADINGS[key]).format(k=k)


def headed(table: pd.DataFrame, k: int) -> pd.DataFrame:
    return table.rename(columns={key: heading(key, k) for key in HEADINGS})


def settings_line(result: RetrievalResult, k: int) -> str:
    return tr(
        "Means over the judged queries ({count:,}), cut-off {k}, relevant from grade {level:g}",
        count=len(result.topics.names),
        k=k,
        level=result.topics.relevance_level,
    )


def comparison_table(result: RetrievalResult) -> pd.DataFrame:
    table = pairs_table(result.pairs)
    table[tr("A wins")] = [pair.wins for pair in result.pairs]
    table[tr("Ties")] = [pair.ties for pair in result.pairs]
    table[tr("B wins")] = [pair.losses for pair in result.pairs]
    return table


def overview_tables(result: RetrievalResult, k: int) -> dict[str, pd.DataFrame]:
    tables = {settings_line(result, k): headed(result.summary(k), k)}
    if result.pairs:
        tables[tr("Differences in MAP (paired t-test over the queries)")] = comparison_table(result)
    return tables


def retrieval_json(result: RetrievalResult, k: int) -> str:
    models = (
        {
            "name": run.name,
            **run.summary(k),
            "queries": len(result.topics.names),
            "per_query": run.per_query(k).to_dict("records"),
        }
        for run in result.runs
    )
    settings = {"k": k, "relevance_level": result.topics.relevance_level}
    return result_json("retrieval", settings, result.notices, models, pairs=result.pairs)
