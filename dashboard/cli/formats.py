"""`boxscore formats`."""

from __future__ import annotations

from dashboard.cli.output import Json, print_table
from dashboard.output.exports import result_json
from metrics.project.task import TASKS, task_named


def formats(as_json: Json = False) -> None:
    """List the formats that are read, with the keys that --format takes."""
    rows = [
        {"key": each.key, "title": str(each.title), "task": task, "looks_like": str(each.looks_like)}
        for task in TASKS
        for each in task_named(task).formats
    ]
    if as_json:
        print(result_json("formats", {}, (), (), formats=rows))
        return
    for task in TASKS:
        own = [[row["key"], row["title"], row["looks_like"]] for row in rows if row["task"] == task]
        print_table(task.capitalize(), [["Key", "Format", "It is"], *own], text_columns=3)
