"""Runs' results as titled tables and as JSON, for the page, the command and the report alike."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from dashboard.i18n.language import tr
from dashboard.output.exports import result_json
from dashboard.output.paired_tests import pair_headings, pairs_table
from metrics.core.uncertainty import Difference
from metrics.retrieval.evaluation import RetrievalResult


def own_headings(k: int, pairs: Sequence[Difference] = ()) -> dict[str, str]:
    return pair_headings(pairs) | {
        "run": tr("Run"),
        "query": tr("Query"),
        "relevant": tr("Relevant"),
        "returned": tr("Returned"),
        "relevant_returned": tr("Found"),
        "reciprocal_rank": tr("Reciprocal rank"),
        "precision_at_k": f"P@{k}",
        "recall_at_k": tr("Recall@{k}", k=k),
        "f1_at_k": f"F1@{k}",
        "ndcg_at_k": f"nDCG@{k}",
        "rank": tr("Rank"),
        "document": tr("Document"),
        "grade": tr("Grade"),
        "hit": tr("Verdict"),
        "wins": tr("A wins"),
        "ties": tr("Ties"),
        "losses": tr("B wins"),
    }


def runs_table(result: RetrievalResult, k: int) -> pd.DataFrame:
    # In the glossary, "map" is detection's mean over classes.
    return result.summary(k).rename(columns={"map": "MAP"})


def settings_line(result: RetrievalResult, k: int) -> str:
    return tr(
        "Means over {count:,} judged query, cut-off {k}, relevant from grade {level:g}",
        "Means over {count:,} judged queries, cut-off {k}, relevant from grade {level:g}",
        count=len(result.topics.names),
        k=k,
        level=result.topics.relevance_level,
    )


def overview_tables(result: RetrievalResult, k: int) -> dict[str, pd.DataFrame]:
    tables = {settings_line(result, k): runs_table(result, k)}
    if result.pairs:
        tables[tr("Differences in MAP (paired t-test over the queries)")] = pairs_table(result.pairs)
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
