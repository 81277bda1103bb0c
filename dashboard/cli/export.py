"""`boxscore export`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from dashboard.cli import scoring
from dashboard.cli.flags import TaskName, with_flags
from dashboard.cli.output import print_notices, refuse_to_overwrite, write_file
from dashboard.cli.write_ups import Ranked, written_up
from metrics.options import Options
from metrics.options.table import COMMANDS
from metrics.project.task import TASKS


def _many(flag: str, metavar: str, text: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=f"{text} Repeatable.")


@with_flags(TASKS, *COMMANDS)
def export(
    truth: scoring.Truth,
    output: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write into.")],
    detections: scoring.Detections = None,
    task: TaskName = "detection",
    models: Annotated[list[str] | None, _many("--model", "NAME", "A model to show, in this order.")] = None,
    colours: Annotated[list[str] | None, _many("--colour", "MODEL=#RRGGBB", "A model's colour.")] = None,
    rows: Annotated[
        str, typer.Option(metavar="KIND", help="The table's rows: models, families, classes or a field.")
    ] = "",
    only: Annotated[list[str] | None, _many("--row", "NAME", "A row to keep, in this order.")] = None,
    measures: Annotated[list[str] | None, _many("--measure", "KEY", "A column, such as recall.")] = None,
    fractions: Annotated[bool, typer.Option("--fractions", help="0.331, and not 33.1.")] = False,
    intervals: Annotated[
        Literal["first", "all", "none"], typer.Option(help="Which measures show their 95% interval.")
    ] = "first",
    caption: Annotated[str, typer.Option(metavar="TEXT", help="The table's caption.")] = "",
    width: Annotated[
        Literal["column", "page"], typer.Option(help="One column of a two-column paper, or both.")
    ] = "column",
    examples: Annotated[list[str] | None, _many("--example", "IMAGE", "An image for the sheet.")] = None,
    metric: Ranked = None,
    budget: scoring.Budget = None,
    seed: scoring.Seed = 0,
    *,
    options: Options,
) -> None:
    """Write tables, figures and a methods paragraph for a paper."""
    from dashboard.output.figures.style import coloured
    from dashboard.output.paper.choices import PaperChoices
    from dashboard.output.paper.files import paper_files

    if output.is_file():
        raise typer.BadParameter("it is a file. Name a folder.", param_hint="--output")
    files = [truth, *(detections or ())]
    write_up, draft = written_up(task, files, options, models or (), metric, budget, seed)
    draft = draft.with_colours(dict(each.rpartition("=")[::2] for each in colours or ()))
    choices = PaperChoices(
        rows=rows,
        only=only or (),
        measures=measures or (),
        fractions=fractions,
        intervals=intervals,
        caption=caption,
        width=width,
        examples=examples or (),
    )
    with coloured(draft, write_up.models):
        written, notices = paper_files(write_up, draft, choices)
    for name in written:
        refuse_to_overwrite(output / name, [*files, *options.files()])
    output.mkdir(parents=True, exist_ok=True)
    for name, content in sorted(written.items()):
        write_file(output / name, content)
    print_notices(notices)
