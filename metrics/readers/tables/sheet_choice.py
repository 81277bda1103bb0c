"""What a reader wants of a table, and so which sheet of a workbook it gets."""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from metrics.messages import InputError, Message, NeedsChoice, Notice, Repair, Settings, examples

if TYPE_CHECKING:
    from metrics.readers.tables.table import Table

_MOST_OFFERED = 20


@dataclass(frozen=True)
class TableWish:
    name: str | None = None
    option: str | None = None
    """The option that gives `name`, where there is one."""
    fits: Callable[[Table], bool] | None = None
    """Whether a sheet has the columns that the reader needs."""
    numeric: Callable[[Sequence[str]], Container[str]] = lambda headings: ()
    """The columns that are wanted only as numbers, which a large CSV then gives sooner."""


def choose_sheet(file: str, sheets: Mapping[str, Callable[[], Table]], choice: TableWish) -> Table:
    """The sheet that is named, or the only one that can be meant."""
    if choice.name is not None:
        if choice.name not in sheets:
            raise _ask(Message("It has no sheet “{sheet}”.", sheet=choice.name), file, list(sheets), choice)
        return replace(sheets[choice.name](), sheets=tuple(sheets))
    tables = {name: read() for name, read in sheets.items()}
    filled = [name for name, table in tables.items() if len(table) and len(table.columns) > 1]
    usable = [name for name in filled if choice.fits and choice.fits(tables[name])] or filled
    if len(usable) > 1:
        raise _ask(Message("Several of its sheets hold a table."), file, usable, choice)
    used = usable[0] if usable else max(tables, key=lambda name: len(tables[name].columns))
    if len(tables) == 1:
        return tables[used]
    notice = Notice(
        "sheets_skipped",
        "{file}: the sheet “{sheet}” is read, and these are not: {others}.",
        file=file,
        sheet=used,
        others=examples(name for name in tables if name != used),
    )
    return replace(tables[used], notices=(notice,), sheets=tuple(sheets))


def _ask(problem: Message, file: str, names: list[str], choice: TableWish) -> InputError:
    if choice.option is None:
        return InputError(problem, Message("Save the sheet that you mean as a file of its own."), file=file)
    return NeedsChoice(
        problem,
        Message(
            "Choose the sheet ({option}) among: {sheets}.",
            option=Settings(choice.option),
            sheets=examples(names, _MOST_OFFERED),
        ),
        options=[choice.option],
        repairs=[
            Repair({choice.option: name}, Message("Read the sheet “{sheet}”.", sheet=name))
            for name in names[:_MOST_OFFERED]
        ],
        file=file,
    )
