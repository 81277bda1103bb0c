"""`boxscore classify`."""

from __future__ import annotations

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dashboard.cli.output import AlsoReport, Encoding, FormatKey, Json, print_notices, print_table, write_file
from metrics.core.fields import parse_where

if TYPE_CHECKING:
    from metrics.classification.evaluation import ClassificationResult, Thresholds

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
    threshold: Annotated[
        list[str] | None,
        typer.Option(
            metavar="VALUE",
            help="Scores from this value up are positive: 0.5, or best for each model's best F1. "
            "MODEL=VALUE is for one model. Repeatable.",
        ),
    ] = None,
    where: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN=VALUE", help="Score these rows alone. Repeatable.")
    ] = None,
    slice_by: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Also score each value of a column. Repeatable."),
    ] = None,
    format: FormatKey = None,
    encoding: Encoding = None,
    as_json: Json = False,
    output: AlsoReport = None,
) -> None:
    """Score and compare binary or multiclass classifiers."""
    from dashboard.output.tables.classification import classification_json
    from metrics.classification.evaluation import evaluate_classifiers
    from metrics.project.tables import read_predictions

    result = evaluate_classifiers(
        read_predictions(
            *tables,
            label=label,
            scores=score or (),
            positive=positive,
            sheet=sheet,
            format=format,
            encoding=encoding,
        )
    )
    result = result.where(parse_where(where or ()))
    thresholds, fields = _thresholds(threshold or [], result), slice_by or []
    print_notices(result.notices(thresholds))
    if output is not None:
        from dashboard.output.report.classification import classification_report

        write_file(output, classification_report(result, thresholds, fields))
    if as_json:
        print(classification_json(result, thresholds, fields))
    else:
        _print_tables(result, thresholds, fields)


def _thresholds(texts: list[str], result: ClassificationResult) -> Thresholds:
    from metrics.classification.binary import DEFAULT_THRESHOLD
    from metrics.classification.evaluation import threshold_of

    names = [model.name for model in result.models]
    given: dict[str, float | None] = {"": DEFAULT_THRESHOLD}
    for text in texts:
        name, _, value = text.rpartition("=")
        try:
            given[name] = number = None if value == "best" else float(value)
        except ValueError:
            number = math.nan
        if name not in ("", *names) or not math.isfinite(number or 0):
            raise typer.BadParameter(
                f"Give a finite number or best, or MODEL=VALUE for one of {', '.join(map(repr, names))}.",
                param_hint="--threshold",
            )
    if len(given) == 1:
        return given[""]
    return {model.name: threshold_of(model, given.get(model.name, given[""])) for model in result.models}


def _print_tables(result: ClassificationResult, thresholds: Thresholds, slice_by: list[str]) -> None:
    from dashboard.output.column_titles import titled
    from dashboard.output.exports import text_rows
    from dashboard.output.tables.classification import model_tables, overview_tables, own_headings

    for tables in (overview_tables(result, thresholds, slice_by), *map(model_tables, result.models)):
        for title, table in tables.items():
            print_table(
                title,
                text_rows(titled(table, own_headings())),
                text_columns=1 + ("b" in table or "value" in table),
            )
    for model in () if result.binary else result.models:
        if (matrix := model.confusion()).size <= LARGEST_PRINTED_MATRIX:
            rows = text_rows(matrix.to_frame().reset_index(allow_duplicates=True))
            print_table(f"{model.name}: truth in rows, predictions in columns", rows)
