"""`boxscore segment`, `classify` and `rank`: the tasks whose results are a few tables."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from dashboard.cli.flags import with_flags
from dashboard.cli.output import AlsoReport, Json, print_notices, print_table, report_writer
from dashboard.task_pages import Outputs, pages_of
from dashboard.write_up import NO_COVER, Cover
from metrics.options import Options
from metrics.options.table import COMMANDS
from metrics.project.loader import load
from metrics.project.task import task_named


@with_flags(["segmentation"], *COMMANDS)
def segment(
    truth: Annotated[Path, typer.Argument(help="A folder or a zip of masks, polygons, or a saved project.")],
    predictions: Annotated[
        list[Path] | None, typer.Argument(help="For each model: masks, probability maps or polygons.")
    ] = None,
    json: Json = False,
    output: AlsoReport = None,
    *,
    options: Options,
) -> None:
    """Score and compare semantic segmentation, pixel by pixel."""
    _print(scored("segmentation", [truth, *(predictions or ())], options, output), as_json=json)


@with_flags(["classification"], *COMMANDS, has_truth=False)
def classify(
    tables: Annotated[
        list[Path], typer.Argument(metavar="TABLE...", help="True labels beside scores or predicted labels.")
    ],
    json: Json = False,
    output: AlsoReport = None,
    *,
    options: Options,
) -> None:
    """Score and compare binary, multiclass or multi-label classifiers."""
    _print(scored("classification", tables, options, output), as_json=json)


@with_flags(["retrieval"], *COMMANDS)
def rank(
    qrels: Annotated[
        Path,
        typer.Argument(help="Relevance judgements, or one table of query, document, score and relevance."),
    ],
    runs: Annotated[list[Path] | None, typer.Argument(metavar="RUN...", help="Ranked results.")] = None,
    json: Json = False,
    output: AlsoReport = None,
    *,
    options: Options,
) -> None:
    """Score and compare ranked retrieval runs, as trec_eval does."""
    _print(scored("retrieval", [qrels, *(runs or ())], options, output), as_json=json)


def scored(
    task: str,
    files: list[Path],
    options: Options,
    report: Path | None,
    cover: Cover = NO_COVER,
    *,
    summary: bool = False,
) -> Outputs:
    """With the notices printed, and any report or summary written."""
    write_report = report_writer(report)
    work, pages = load(task, files[0], files[1:], options), pages_of(task)
    result = task_named(task).evaluate(work.joined(task), options, work.views.get(task, {}))
    assert pages.outputs
    outputs = pages.outputs(result, options)
    print_notices(outputs.notices)

    def page() -> str:
        from dashboard.output.figures.style import coloured
        from dashboard.output.report.summary import summary_report

        with coloured(work.drafts[task]):
            if summary:
                return summary_report(pages.write_up(result, options, ()), cover).html()
            return outputs.report(cover)

    write_report(page)
    return outputs


def _print(outputs: Outputs, *, as_json: bool) -> None:
    if as_json:
        print(outputs.json())
    for title, rows, text_columns in () if as_json else outputs.tables():
        print_table(title, rows, text_columns=text_columns)
