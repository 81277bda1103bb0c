"""`boxscore mark`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

import typer

from dashboard.cli import scoring
from dashboard.cli.flags import TaskName, with_flags
from dashboard.cli.output import Json, check_suffix, print_notices, print_table, printable
from dashboard.output.exports import result_json, text_rows, to_csv
from metrics.options import Options
from metrics.project.grading import grader_for
from metrics.project.task import TASKS
from metrics.project.writing import write_whole


@with_flags(TASKS, "rules", "point", "marking")
def mark(
    truth: Annotated[Path, typer.Argument(help="The ground truth, a table of true labels, or judgements.")],
    folder: Annotated[Path, typer.Argument(help="A folder or a zip, with one entry for each student.")],
    task: TaskName = "detection",
    output: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Write the grade book.")] = None,
    feedback: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a sheet for each student.")
    ] = None,
    fail_under: scoring.FailUnder = None,
    json: Json = False,
    *,
    options: Options,
) -> None:
    """Score a class's submissions, each on its own."""
    from dashboard.output import marking as shown
    from dashboard.output.column_titles import titled
    from metrics.project.marking import mark_all

    check_suffix(output, ".csv")
    grader = grader_for(task, truth, options)
    marking = mark_all(grader, folder, besides=[truth, output, feedback])
    caption = str(grader.rules or "")
    if output is not None:
        write_whole(output, to_csv(shown.grade_book(marking)))
    if feedback is not None:
        feedback.mkdir(parents=True, exist_ok=True)
        for name, sheet in shown.feedback_files(marking, caption).items():
            write_whole(feedback / name, sheet.encode(errors="replace"))
    for path in filter(None, (output, feedback)):
        print(f"Wrote {printable(str(path))}", file=sys.stderr)
    if json:
        print(result_json(task, grader.settings, grader.notices, marking.rows()))
    else:
        table = titled(shown.leaderboard_table(marking), shown.headings(marking))
        print_table(caption or task, text_rows(table), text_columns=4)
        print(shown.tier_note())
    print_notices([*grader.notices, *(each.message for each in marking.marks if each.message)])
    scoring.check_floor(
        {each.name: each.score for each in marking.marks},
        fail_under,
        str(grader.measure_name or grader.measure.replace("map", "MAP")),
    )
