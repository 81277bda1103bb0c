"""What the commands print: tables on stdout; notices and errors on stderr."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from metrics.messages import InputError, Message, Notice

Json = Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")]
FormatKey = Annotated[str | None, typer.Option(metavar="KEY", help="A format that `boxscore formats` lists.")]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="Of text that is not UTF-8.")]
AlsoReport = Annotated[
    Path | None, typer.Option(metavar="FILE.html", help="Also write a report that works offline.")
]
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return _CONTROL_CHARACTERS.sub(" ", text)


def print_notices(notices: Iterable[Notice]) -> None:
    for notice in notices:
        print(f"Notice: {printable(notice.message)}", file=sys.stderr)


def print_table(title: str, rows: Sequence[Sequence[str]], *, text_columns: int = 1) -> None:
    """Print a header and rows. No cell is ever cut short, whatever the terminal's width."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for position, heading in enumerate(rows[0]):
        table.add_column(Text(printable(heading)), justify="left" if position < text_columns else "right")
    for row in rows[1:]:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console(width=10_000)
    console.print(Text(printable(title), style="bold"), table, "")


def write_file(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(
            Message("It cannot be written ({reason}).", reason=error.strerror),
            Message("Choose a file in a folder that exists and that you may write to."),
            file=str(path),
        ) from error
    print(f"Wrote {path}", file=sys.stderr)
