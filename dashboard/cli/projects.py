"""`boxscore projects`."""

from __future__ import annotations

import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from dashboard.cli.output import Json, check_suffix, print_table, printable
from dashboard.cli.serve import StoreFolder
from dashboard.output.exports import result_json
from metrics.messages import InputError, Message, examples
from metrics.project.saved.file import save_work

if TYPE_CHECKING:
    from dashboard.store.classes import ListedClass
    from dashboard.store.projects import Listed, Store


def projects(
    action: Annotated[
        Literal["list", "export", "delete"], typer.Argument(metavar="[export ID | delete ID]")
    ] = "list",
    id: Annotated[str | None, typer.Argument(hidden=True)] = None,
    output: Annotated[Path | None, typer.Option(metavar="FILE.boxscore", help="Where to export to.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Delete without asking.")] = False,
    store: StoreFolder = None,
    json: Json = False,
) -> None:
    """List every visitor's stored projects, or export or delete one."""
    from dashboard.store.projects import Store, default_folder

    folder = store or default_folder()
    kept = Store(folder if folder.is_dir() else None)  # Looking makes no store.
    if action == "list":
        _list(kept.listed(), kept.classes.listed(), folder, as_json=json)
        return
    for marked in (each for each in kept.classes.listed() if each.id == id and action == "delete"):
        _confirm(f"Delete the class “{marked.title}” for good, with its submissions?", is_sure=yes)
        kept.classes.delete(marked.id, None)
        print(printable(f"Deleted “{marked.title}”"), file=sys.stderr)
        return
    found = kept.listed(project=id) if id else []
    if not found:
        problem = Message("There is no project “{id}”.", id=id or "")
        raise InputError(problem, Message("Give an id that boxscore projects lists."), file=str(folder))
    if action == "export":
        _export(kept, found[0], output or Path(f"{id}.boxscore"))
    else:
        _delete(kept, found[0], is_sure=yes)


def _list(listed: list[Listed], classes: list[ListedClass], folder: Path, *, as_json: bool) -> None:
    rows: list[dict[str, Any]] = [
        {
            "id": each.id,
            "name": each.title or each.id,
            "changed": _when(each.changed),
            "models": [name for task in each.tasks.values() for name in task.models],
            "bytes": each.bytes,
            "link": _link(each),
        }
        for each in listed
    ]
    marked = [
        {"id": e.id, "name": e.title, "changed": _when(e.changed), "link": f"marking?{e.query}"}
        for e in classes
    ]
    if as_json:
        print(result_json("projects", {"store": str(folder)}, (), (), projects=rows, classes=marked))
        return
    cells = [
        [
            row["id"],
            row["name"],
            row["changed"],
            examples(row["models"], 3),
            row["link"],
            f"{row['bytes'] / 1e6:,.1f}",
        ]
        for row in rows
    ]
    print_table(str(folder), [["Id", "Name", "Changed", "Models", "Link", "MB"], *cells], text_columns=5)
    if marked:
        cells = [list(each.values()) for each in marked]
        print_table(
            "Classes on the Marking page", [["Id", "Name", "Changed", "Link"], *cells], text_columns=4
        )


def _when(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def _link(project: Listed) -> str:
    """To a page that shows it. For another task, the bare address would show the detection sample."""
    from dashboard.task_pages import pages_of

    task = "detection" if "detection" in project.tasks else next(iter(project.tasks), "detection")
    page = "" if task == "detection" else next(iter(pages_of(task).pages))
    return f"{page}?project={project.head}"


def _export(store: Store, project: Listed, output: Path) -> None:
    version = store.find(project.head)
    assert version
    check_suffix(output, ".boxscore", ".zip")
    save_work(output, version.work, photos=True)
    print(printable(f"Wrote {output}"), file=sys.stderr)


def _delete(store: Store, project: Listed, *, is_sure: bool) -> None:
    named = printable(f"“{project.title or project.id}”")
    question = f"Delete {named} for good, with its files, decisions and versions ({project.versions:,})?"
    _confirm(question, is_sure=is_sure)
    store.delete(project.id, None)
    print(f"Deleted {named}", file=sys.stderr)


def _confirm(question: str, *, is_sure: bool) -> None:
    if not (is_sure or (sys.stdin.isatty() and typer.confirm(printable(question), err=True))):
        raise InputError(
            Message("Nothing was deleted."), Message("To delete it without a question, add --yes.")
        )
