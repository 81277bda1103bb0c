"""`boxscore rank`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from dashboard.cli.output import AlsoReport, Encoding, FormatKey, Json, print_notices, print_table, write_file


def rank(
    qrels: Annotated[
        Path,
        typer.Argument(help="Relevance judgements, or one table of query, document, score and relevance."),
    ],
    runs: Annotated[list[Path] | None, typer.Argument(metavar="RUN...", help="Ranked results.")] = None,
    k: Annotated[int, typer.Option(min=1, max=10**9, help="The cut-off.")] = 10,
    relevance_level: Annotated[int, typer.Option(help="The lowest grade that counts as relevant.")] = 1,
    query: Annotated[str | None, typer.Option(metavar="COLUMN", help="A table's query ids.")] = None,
    document: Annotated[str | None, typer.Option(metavar="COLUMN", help="A table's document ids.")] = None,
    relevance: Annotated[str | None, typer.Option(metavar="COLUMN", help="A table's grades.")] = None,
    score: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="A table's scores. Repeat for several runs.")
    ] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The sheet that holds the run.")] = None,
    qrels_sheet: Annotated[
        str | None, typer.Option(metavar="NAME", help="The sheet that holds the judgements.")
    ] = None,
    format: FormatKey = None,
    qrels_format: FormatKey = None,
    encoding: Encoding = None,
    as_json: Json = False,
    output: AlsoReport = None,
) -> None:
    """Score and compare ranked retrieval runs, as trec_eval does."""
    from dashboard.output.column_titles import titled
    from dashboard.output.exports import text_rows
    from dashboard.output.tables.retrieval import overview_tables, own_headings, retrieval_json
    from metrics.project.tables import read_collection
    from metrics.retrieval.evaluation import evaluate_runs

    collection = read_collection(
        qrels,
        runs or (),
        query=query,
        document=document,
        relevance=relevance,
        scores=score or (),
        sheet=sheet,
        qrels_sheet=qrels_sheet,
        format=format,
        qrels_format=qrels_format,
        encoding=encoding,
    )
    result = evaluate_runs(*collection, relevance_level=relevance_level)
    print_notices(result.notices)
    if output is not None:
        from dashboard.output.report.retrieval import retrieval_report

        write_file(output, retrieval_report(result, k))
    if as_json:
        print(retrieval_json(result, k))
    else:
        for title, table in overview_tables(result, k).items():
            print_table(title, text_rows(titled(table, own_headings(k))), text_columns=1 + ("b" in table))
