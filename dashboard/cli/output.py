"""What the commands print: tables on stdout; notices and errors on stderr."""

from __future__ import annotations

import functools
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from metrics.messages import InputError, Message
from metrics.project.writing import write_whole

Json = Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")]
AlsoReport = Annotated[
    Path | None, typer.Option(metavar="FILE.html", help="Also write a report, as .html or .pdf.")
]
_OUTPUTS = {"output", "markdown", "decisions", "corrected", "feedback"}
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return _CONTROL_CHARACTERS.sub(" ", text)


def print_notices(notices: Iterable[Message]) -> None:
    for notice in notices:
        print(f"Notice: {printable(str(notice))}", file=sys.stderr)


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


def write_file(path: Path, content: str | bytes) -> None:
    write_whole(path, content.encode(errors="replace") if isinstance(content, str) else content)
    print(f"Wrote {printable(str(path))}", file=sys.stderr)


def check_suffix(path: Path | None, *suffixes: str) -> None:
    """A name without one, such as /dev/stdout, gets the first."""
    if path and path.suffix.lower() not in ("", *suffixes):
        raise InputError(
            Message("This result cannot be written as {suffix}.", suffix=path.suffix),
            Message("End the name in one of: {choices}.", choices=", ".join(suffixes)),
            file=str(path),
        )


def report_writer(path: Path | None) -> Callable[[Callable[[], str]], None]:
    """It writes an HTML page in the format that the name asks for. It refuses before any work is done."""
    check_suffix(path, ".html", ".htm", ".pdf")
    if path is None:
        return lambda make_page: None
    if path.suffix.lower() != ".pdf":
        return lambda make_page: write_file(path, make_page())
    from dashboard.output import browser

    @contextmanager
    def said_plainly() -> Iterator[None]:
        try:
            yield
        except browser.NoBrowser as error:
            raise InputError(
                Message("The PDF cannot be made. {problem}", problem=error.problem),
                Message("Write it as .html, and print that from any browser."),
                file=str(path),
            ) from None

    with said_plainly():
        browser.find_browser()
    return said_plainly()(lambda make_page: write_file(path, browser.printed(make_page())))


def refuse_to_overwrite(output: Path, inputs: Iterable[object]) -> None:
    if output.is_file() and any(isinstance(each, Path) and _holds(each, output) for each in inputs):
        problem = Message("It is one of the inputs, and would be overwritten.")
        raise InputError(problem, Message("Write to another file."), file=str(output))


def sparing_inputs(command: Callable[..., None]) -> Callable[..., None]:
    """Refuse, before any work, to write over a file that the command reads."""

    @functools.wraps(command)
    def run(**values: Any) -> None:
        given = {name: value if isinstance(value, list) else [value] for name, value in values.items()}
        inputs = [each for name in given.keys() - _OUTPUTS for each in given[name] if isinstance(each, Path)]
        outputs = list(filter(None, map(values.get, _OUTPUTS)))
        for output in outputs:
            if sum(each.resolve() == output.resolve() for each in outputs) > 1:
                problem = Message("Two results would be written to it.")
                raise InputError(problem, Message("Write to another file."), file=str(output))
            is_update = command.__name__ == "save" and output.suffix == ".boxscore"
            refuse_to_overwrite(
                output, (each for each in inputs if not (is_update and each is values["truth"]))
            )
        command(**values)

    return run


def _holds(given: Path, file: Path) -> bool:
    """An earlier report or project in a folder of labels is no input."""
    if given.is_dir() or given.suffix in (".yaml", ".yml"):
        folder = given if given.is_dir() else given.parent
        return file.resolve().is_relative_to(folder.resolve()) and file.suffix not in (
            ".html",
            ".pdf",
            ".md",
            ".boxscore",
        )
    return given.exists() and given.samefile(file)
