"""`boxscore track`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer

from dashboard.cli import scoring
from dashboard.cli.output import Json, print_notices, print_table, printable
from dashboard.output.exports import result_json
from dashboard.output.standings import setting_of
from dashboard.output.text import number
from metrics.detection.comparison.trackers import Trackers, tracker_dict
from metrics.detection.subsets.slices import slice_rows, slices_of
from metrics.detection.tracking.missed import who_is_missed
from metrics.options import Options

_SCORES = {"HOTA": "hota", "DetA": "deta", "AssA": "assa", "LocA": "loca"}
_SCORES |= {"MOTA": "mota", "MOTP": "motp", "IDF1": "idf1"}
_COUNTS = {"TP": "tp", "FP": "fp", "FN": "fn", "Switches": "id_switches", "Fragments": "fragments"}
_COUNTS |= {"MT": "mostly_tracked", "PT": "partly_tracked", "ML": "mostly_lost"}


@scoring.with_scoring_flags
def track(
    truth: scoring.Truth,
    trackers: Annotated[list[Path] | None, typer.Argument(help="A file, a folder or a zip for each.")] = None,
    fail_under: Annotated[
        float | None, typer.Option(callback=scoring.finite, metavar="HOTA", help="Exit 1 if one's is lower.")
    ] = None,
    json: Json = False,
    *,
    options: Options,
) -> None:
    """Score trackers by HOTA, MOTA and IDF1. Every box is kept unless --confidence is given."""
    views = scoring.views_of(scoring.loaded(truth, trackers, options), options, "hota", is_quiet=True)
    result = Trackers({view.model: view.point for view in views})
    print_notices(result.notices)
    models = [{"name": view.model, **tracker_dict(view.point)} for view in views]
    for view, model in zip(views, models, strict=True) if options.slice_by else ():
        model["slices"] = slice_rows(view.point, slices_of(view.evaluation.dataset, options.slice_by))
    if json:
        print(result_json("tracking", views[0].settings, result.notices, models))
    else:
        for view, model in zip(views, models, strict=True):
            for heading, rows in (("Video", model["videos"]), ("Class", model["classes"])):
                if len(rows) > 1:
                    _print_scores(f"{view.model} by {heading.lower()}", heading, rows)
            if slices := model.get("slices"):
                cells = [
                    [row["field"], row["value"], *(number(row[key], 4) for key in ("hota", "mota", "idf1"))]
                    for row in slices
                ]
                header = ["Field", "Value", "HOTA", "MOTA", "IDF1"]
                print_table(f"{view.model} by slice", [header, *cells], text_columns=2)
        _print_scores(f"Tracking ({setting_of(views)})", "Tracker", models)
        print("MT, PT and ML: objects found in over 80%, in 20% to 80%, and in under 20% of their frames.")
        for view in views:
            for line in who_is_missed(view.point):
                print(printable(f"{view.model}: {line}"))
    scoring.check_floor({model["name"]: model["hota"] for model in models}, fail_under, "HOTA")


def _print_scores(title: str, first: str, rows: list[dict[str, Any]]) -> None:
    cells = [
        [
            row["name"],
            *(number(row[key], 4) for key in _SCORES.values()),
            *(str(row[key]) for key in _COUNTS.values()),
        ]
        for row in rows
    ]
    print_table(title, [[first, *_SCORES, *_COUNTS], *cells])
