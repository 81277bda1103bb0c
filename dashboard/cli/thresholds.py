"""`boxscore thresholds`."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Annotated

import typer

from dashboard.cli import scoring
from dashboard.cli.output import Json, check_suffix, print_table, printable, write_file
from dashboard.state.query import FN_COST, FP_COST, GOAL_TARGETS
from dashboard.state.view import GOALS
from metrics.core.thresholds import Goal
from metrics.options import Options

_GOAL_HELP = "f1, f_beta=B, precision=P, recall=R, false_positives=N (per image), cost=FP,FN or count."


@scoring.with_scoring_flags
def thresholds(
    truth: scoring.Truth,
    detections: scoring.Detections = None,
    goal: Annotated[str, typer.Option(metavar="KIND=TARGET", help=_GOAL_HELP)] = "f1",
    no_margin: Annotated[
        bool, typer.Option("--no-margin", help="Meet the goal on these images alone, and promise nothing.")
    ] = False,
    output: Annotated[Path | None, typer.Option(metavar="FILE.json", help="Write the JSON here.")] = None,
    json: Json = False,
    *,
    options: Options,
) -> None:
    """Find each class's confidence for a goal. --thresholds applies the JSON."""
    from dashboard.output.column_titles import titled
    from dashboard.output.exports import text_rows
    from dashboard.output.tables import threshold_advice as advice

    check_suffix(output, ".json")
    wanted = _goal(goal, margin=not no_margin)
    views = scoring.views_of(scoring.loaded(truth, detections, options), options)
    text = advice.advice_json(views, wanted) if output or json else ""
    if output:
        write_file(output, text)
    if json:
        print(text)
        return
    for view in views:
        table = titled(advice.advice_table(view, wanted, pooled=True), advice.advice_headings(wanted))
        print_table(f"{view.model} ({view.at_iou})", text_rows(table))
    for line in advice.advice_method(views[0], wanted):
        print(printable(str(line)))


def _goal(text: str, *, margin: bool) -> Goal:
    name, _, amounts = (
        text.strip().lower().replace("-", "_", text.partition("=")[0].count("-")).partition("=")
    )
    kind = next((each for each in GOALS if each == {"f1": "f_beta"}.get(name, name)), None)
    try:
        numbers = [float(each) for each in amounts.split(",")] if amounts else []
    except ValueError:
        numbers = [math.nan]
    if kind and name != "f1" and all(0 <= each < math.inf for each in numbers):
        if kind == "cost" and len(numbers) in (0, 2):
            return Goal(kind, 1, *(numbers or (FP_COST, FN_COST)))
        if kind in GOAL_TARGETS and len(numbers) == 1 and numbers[0] <= GOAL_TARGETS[kind][1]:
            return Goal(kind, numbers[0], margin=margin)
    if kind in ("f_beta", "count") and not numbers:
        return Goal(kind)
    raise typer.BadParameter(f"give one of {_GOAL_HELP} P and R are at most 1.", param_hint="--goal")
