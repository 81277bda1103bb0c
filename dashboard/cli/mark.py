"""`boxscore mark`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from dashboard.cli import scoring
from dashboard.cli.output import Json, print_table, printable
from dashboard.output.exports import result_json, text_rows, to_csv
from metrics.core.fields import parse_where, where_json, where_text
from metrics.project.writing import write_whole


@scoring.with_scoring_options
def mark(
    truth: Annotated[Path, typer.Argument(help="The ground truth, a table of true labels, or judgements.")],
    folder: Annotated[Path, typer.Argument(help="A folder or a zip, with one entry for each student.")],
    task: Annotated[
        Literal["detection", "classification", "retrieval"], typer.Option(help="What was handed in.")
    ] = "detection",
    label: Annotated[str | None, typer.Option(metavar="COLUMN", help="The column of true labels.")] = None,
    positive: Annotated[str | None, typer.Option(metavar="LABEL", help="The positive class.")] = None,
    output: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Write the grade book.")] = None,
    feedback: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a sheet for each student.")
    ] = None,
    slice_by: scoring.SliceBy = None,
    fail_under: scoring.FailUnder = None,
    json: Json = False,
    *,
    scored: scoring.Scoring,
) -> None:
    """Score a class's submissions, each on its own."""
    from dashboard.output import marking as shown
    from dashboard.output.column_titles import titled
    from metrics.project.marking import graders
    from metrics.project.marking.marks import files_in, mark_all

    options, where = scored.reading, parse_where(scored.where or ())
    if task != "detection" and (
        slice_by or fail_under is not None or scored != scoring.Scoring(reading=options)
    ):
        raise typer.BadParameter(
            "the scoring options are for detections. Leave them out.", param_hint="--task"
        )
    grader: graders.Grader
    if task == "detection":
        grader = graders.DetectionGrader(
            truth,
            options,
            scored.rules,
            iou=scored.iou,
            confidence=scored.confidence,
            where=where,
            slice_by=slice_by or (),
        )
    elif task == "classification":
        grader = graders.ClassificationGrader(truth, options, label, positive)
    else:
        grader = graders.RetrievalGrader(truth, options)
    marking = mark_all(
        grader, folder, options.encoding, besides=[truth, output, feedback, *files_in(options)]
    )
    settings, caption = {}, ""
    if isinstance(grader, graders.DetectionGrader):
        caption = " · ".join(filter(None, (shown.rules_text(grader), where_text(where))))
        settings = {
            "protocol": grader.protocol.name,
            "geometry": grader.protocol.geometry,
            **({"sigmas": list(grader.protocol.sigmas)} if grader.protocol.sigmas else {}),
            "iou": scored.iou,
            "confidence": scored.confidence,
            "max_detections": grader.protocol.max_detections,
            "where": where_json(where),
        }
    if output is not None:
        write_whole(output, to_csv(shown.grade_book(marking)))
    if feedback is not None:
        feedback.mkdir(parents=True, exist_ok=True)
        for name, sheet in shown.feedback_files(marking, caption).items():
            write_whole(feedback / name, sheet.encode(errors="replace"))
    for path in filter(None, (output, feedback)):
        print(f"Wrote {printable(str(path))}", file=sys.stderr)
    if json:
        print(result_json(task, settings, grader.notices, marking.rows()))
    else:
        table = titled(shown.leaderboard_table(marking), shown.headings(marking))
        print_table(caption or task, text_rows(table), text_columns=4)
        print(shown.tier_note())
    for message in (*grader.notices, *(each.message for each in marking.marks if each.message)):
        print(f"Notice: {printable(str(message))}", file=sys.stderr)
    scoring.check_floor({each.name: each.score for each in marking.marks}, fail_under)
