"""`boxscore exercises`."""

from __future__ import annotations

from contextvars import copy_context
from pathlib import Path
from typing import Annotated

import typer

from dashboard.cli.output import write_file
from dashboard.i18n.language import LANGUAGES, current_language
from dashboard.lessons.exercises import MOST_SHEETS
from metrics.messages import InputError, Message


def exercises(
    count: Annotated[int, typer.Option(metavar="N", min=1, max=MOST_SHEETS, help="How many sheets.")],
    output: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write into.")],
    language: Annotated[str, typer.Option(metavar="CODE", help=f"{' or '.join(LANGUAGES)}.")] = "en",
) -> None:
    """Write a different exercise sheet for each student, the keys apart, and a Moodle quiz."""
    from dashboard.lessons.exercises.class_set import class_set

    if language not in LANGUAGES:
        raise typer.BadParameter(f"choose {' or '.join(LANGUAGES)}.", param_hint="--language")
    if output.is_file():
        raise typer.BadParameter("it is a file. Name a folder.", param_hint="--output")
    context = copy_context()
    context.run(current_language.set, language)
    files = {output / name: content for name, content in context.run(class_set, count).items()}
    for path in filter(Path.exists, files):
        raise InputError(
            Message("It may belong to an earlier class set, which cannot be made again."),
            Message("Write to another folder, or delete that set first."),
            file=str(path),
        )
    output.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        write_file(path, content)
