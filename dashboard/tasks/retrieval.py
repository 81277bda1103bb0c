"""Retrieval's page, sample and outputs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from dashboard.i18n.language import later
from dashboard.task_pages import Outputs, Page, Place, Sample, TaskPages, TextTable
from dashboard.write_up import Cover, WriteUp
from metrics.options import Options
from metrics.project.loader import load
from metrics.project.work import Work

if TYPE_CHECKING:
    from metrics.retrieval.evaluation import RetrievalResult


def _outputs(result: RetrievalResult, options: Options) -> Outputs:
    from dashboard.output.column_titles import titled
    from dashboard.output.exports import text_rows
    from dashboard.output.tables.retrieval import overview_tables, own_headings, retrieval_json

    def report(cover: Cover) -> str:
        from dashboard.output.report.retrieval import retrieval_report

        return retrieval_report(result, options.k, cover)

    def tables() -> Iterator[TextTable]:
        for title, table in overview_tables(result, options.k).items():
            yield TextTable(
                title, text_rows(titled(table, own_headings(options.k, result.pairs))), 1 + ("b" in table)
            )

    return Outputs(result.notices, report, lambda: retrieval_json(result, options.k), tables)


def _write_up(result: RetrievalResult, options: Options, models: Sequence[str]) -> WriteUp:
    from dashboard.output.write_ups.retrieval import retrieval_write_up

    return retrieval_write_up(result, options.k, models)


def _shown(result: object) -> tuple[Work, str] | None:
    from metrics.retrieval.evaluation import RetrievalResult

    if not isinstance(result, RetrievalResult):
        return None
    # The page offers the grades that occur. The next one up makes the same documents relevant.
    levels = [each for each in result.inputs[0].levels if each >= result.topics.relevance_level]
    return load("retrieval", *result.inputs), f"retrieval?level={levels[0]:g}" if levels else "retrieval"


PAGES = TaskPages(
    about=later("Ranking documents for a query, as a search engine does."),
    pages={"retrieval": Page(later("Retrieval"), later("How high each run ranks the relevant documents."))},
    tips=(later("A **run** is one system's ranked lists, and **k** is how far down each list is read."),),
    places=(
        Place(
            "qrels",
            "truth",
            later("Relevance judgements"),
            later("TREC qrels, or one table of query, document, score and relevance that holds the run too."),
            "q1 0 d7 1",
        ),
        Place(
            "runs",
            "model",
            later("Runs"),
            later("TREC runs, or tables of query, document and score. Each file is a run."),
            "q1 Q0 d7 1 12.5 mine",
        ),
    ),
    samples={
        "search": Sample(
            "",
            later("Synthetic collection"),
            tuple(f"retrieval/{name}.txt" for name in ("qrels", "hybrid", "keyword", "semantic")),
        )
    },
    lasting=("run", "level", "k"),
    headline=later("MAP"),
    scores=lambda joined: {run.name: run.summary()["map"] for run in joined.result(1).runs},
    changes=lambda old, new: ("retrieval", {"tab": "compare", "run": new}),
    shown=_shown,
    write_up=_write_up,
    outputs=_outputs,
    marking_options=("relevance_level", "query", "document", "relevance", "score"),
)
