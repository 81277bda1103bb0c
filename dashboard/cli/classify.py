"""`boxscore classify`."""

from __future__ import annotations

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dashboard.cli.output import AlsoReport, Json, print_notices, print_table, write_file

if TYPE_CHECKING:
    from metrics.classification.evaluation import ClassificationResult

LARGEST_PRINTED_MATRIX = 20


def classify(
    tables: Annotated[
        list[Path], typer.Argument(metavar="TABLE...", help="True labels beside scores or predicted labels.")
    ],
    label: Annotated[str | None, typer.Option(metavar="COLUMN", help="The column of true labels.")] = None,
    score: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="A column of scores or predicted labels. Repeat for several."),
    ] = None,
    positive: Annotated[str | None, typer.Option(metavar="LABEL", help="The positive class.")] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of a workbook.")] = None,
    threshold: Annotated[float, typer.Option(help="Scores from this value up are positive.")] = 0.5,
    as_json: Json = False,
    output: AlsoReport = None,
) -> None:
    """Score and compare binary or multiclass classifiers."""
    from dashboard.output.tables.classification import classification_json
    from metrics.classification.evaluation import evaluate_classifiers
    from metrics.readers.classification.reading import read_predictions

    if not math.isfinite(threshold):
        raise typer.BadParameter("Give a finite number.", param_hint="--threshold")
    result = evaluate_classifiers(
        read_predictions(*tables, label=label, scores=score or (), positive=positive, sheet=sheet)
    )
    print_notices(result.notices(threshold))
    if output is not None:
        from dashboard.output.report.classification import classification_report

        write_file(output, classification_report(result, threshold))
    if as_json:
        print(classification_json(result, threshold))
    else:
        _print_tables(result, threshold)


def _print_tables(result: ClassificationResult, threshold: float) -> None:
    from dashboard.output.column_titles import titled
    from dashboard.output.exports import text_rows
    from dashboard.output.tables.classification import model_tables, overview_tables, own_headings

    for tables in (overview_tables(result, threshold), *map(model_tables, result.models)):
        for title, table in tables.items():
            print_table(title, text_rows(titled(table, own_headings())), text_columns=1 + ("b" in table))
    for model in () if result.binary else result.models:
        if (matrix := model.confusion()).size <= LARGEST_PRINTED_MATRIX:
            rows = text_rows(matrix.to_frame().reset_index(allow_duplicates=True))
            print_table(f"{model.name}: truth in rows, predictions in columns", rows)
