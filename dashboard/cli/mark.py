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
from metrics.messages import Message
from metrics.options import Options
from metrics.project.grading import grader_for
from metrics.project.task import TASKS
from metrics.project.writing import write_whole


@with_flags(TASKS, "rules", "point", "marking")
def mark(
    truth: Annotated[Path, typer.Argument(help="The ground truth, a table of true labels, or judgements.")],
    folder: Annotated[Path, typer.Argument(help="A folder or a zip of the class, as from Moodle or Canvas.")],
    task: TaskName = "detection",
    output: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Write the grade book.")] = None,
    feedback: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a sheet for each student.")
    ] = None,
    upload: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Write the grades for Moodle or Canvas to import.")
    ] = None,
    points: Annotated[
        float, typer.Option(metavar="N", min=0, help="The grade in that file for a score of 1.")
    ] = 100,
    fail_under: scoring.FailUnder = None,
    json: Json = False,
    *,
    options: Options,
) -> None:
    """Score a class's submissions, each on its own."""
    from dashboard.output import marking as shown
    from dashboard.output.column_titles import titled
    from dashboard.output.platform_grades import grades_to_import, only_platform
    from metrics.project.marking import mark_all

    check_suffix(output, ".csv")
    check_suffix(upload, ".csv")
    grader = grader_for(task, truth, options)
    marking = mark_all(grader, folder, besides=[truth, output, feedback, upload])
    caption = str(grader.rules or "")
    notices = [*grader.notices, *marking.other_geometry]
    if upload is not None:
        write_whole(upload, grades_to_import(marking, only_platform(marking), points))
    if output is not None:
        write_whole(output, to_csv(shown.grade_book(marking)))
    if feedback is not None:
        feedback.mkdir(parents=True, exist_ok=True)
        for name, sheet in shown.feedback_files(marking, caption).items():
            write_whole(feedback / name, sheet.encode(errors="replace"))
    for path in filter(None, (output, upload, feedback)):
        print(f"Wrote {printable(str(path))}", file=sys.stderr)
    if json:
        print(result_json(task, grader.settings, notices, marking.rows()))
    else:
        table = shown.leaderboard_table(marking)
        print_table(
            caption or task,
            text_rows(titled(table, shown.headings(marking))),
            text_columns=4 + ("student_id" in table),
        )
        print(shown.tier_note())
    # Every student's file may be called predictions.csv.
    own = [Message("{where}: {text}", where=e.name, text=e.message) for e in marking.marks if e.message]
    print_notices([*notices, *own])
    scoring.check_floor(
        {each.name: each.score for each in marking.marks},
        fail_under,
        str(grader.measure_name or grader.measure.replace("map", "MAP")),
    )
