"""`boxscore formats`."""

from __future__ import annotations

from dashboard.cli.output import Json, print_table
from dashboard.output.exports import result_json


def formats(as_json: Json = False) -> None:
    """List the formats that are read, with the keys that --format takes."""
    from metrics.project.formats import FORMATS

    rows = [
        {"key": each.key, "title": str(each.title), "task": task, "looks_like": str(each.looks_like)}
        for task, listed in FORMATS.items()
        for each in listed
    ]
    if as_json:
        print(result_json("formats", {}, (), (), formats=rows))
        return
    for task in FORMATS:
        own = [[row["key"], row["title"], row["looks_like"]] for row in rows if row["task"] == task]
        print_table(task.capitalize(), [["Key", "Format", "It is"], *own], text_columns=3)
