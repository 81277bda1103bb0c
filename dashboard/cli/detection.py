"""`boxscore evaluate`, `compare` and `report`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer

from dashboard.cli import detection_tables, scoring
from dashboard.cli.flags import TaskName, with_flags
from dashboard.cli.output import Json, print_notices, printable, report_writer
from dashboard.cli.progress import show_progress
from dashboard.cli.tasks import scored
from dashboard.cli.write_ups import Ranked
from dashboard.output.exports import result_json
from dashboard.output.standings import Standings, standings
from dashboard.state.view import View, notices_of
from dashboard.write_up import Cover
from metrics.core.estimates import MOST_RESAMPLES, estimate
from metrics.detection.subsets.images import has_metadata
from metrics.detection.subsets.scorers import METRICS, scorer_of
from metrics.detection.subsets.slices import recall_by_attribute, slice_rows, slices_of
from metrics.messages import InputError, Message
from metrics.options import Options
from metrics.options.table import COMMANDS
from metrics.project.task import TASKS

Compared = Annotated[
    scoring.Metric | None,
    typer.Option(help="What the models are ranked and tested by: map, or f1 without scores."),
]


@scoring.with_scoring_flags
def evaluate(
    truth: scoring.Truth,
    detections: scoring.Detections = None,
    intervals: Annotated[
        bool, typer.Option("--intervals", help="Add 95% intervals: of each metric, class and slice.")
    ] = False,
    reproduce: Annotated[
        str | None, typer.Option(metavar="NUMBER", help="Find the settings that give another tool's number.")
    ] = None,
    fail_under: scoring.FailUnder = None,
    json: Json = False,
    *,
    options: Options,
) -> None:
    """Score one or more detectors."""
    views = scoring.views_of(scoring.loaded(truth, detections, options), options)
    models = [_with_findings(view, scoring.model_json(view, options.slice_by)) for view in views]
    if intervals:
        for view, model in zip(views, models, strict=True):
            _add_intervals(view, model, options.slice_by)
    found = [view.evaluation.reproduce(reproduce) for view in views] if reproduce else []
    for model, each in zip(models, found, strict=False):
        model["reproduction"] = each.to_dict()
    resampled = views[0].groups.notices if intervals else ()
    print_notices(resampled)
    if json:
        print(result_json("detection", views[0].settings, [*notices_of(views), *resampled], models))
    else:
        detection_tables.print_models(views, models)
        for view, each in zip(views, found, strict=False):
            print(f"{printable(view.model)}: {each}")
    scoring.check_floor(scoring.maps_of(views), fail_under, views[0].map_title)


@scoring.with_scoring_flags
def compare(
    truth: scoring.Truth,
    detections: scoring.Detections = None,
    metric: Compared = None,
    baseline: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of many models, list the tests against this one.")
    ] = None,
    all_pairs: Annotated[bool, typer.Option("--all-pairs", help="Of many models, list every pair.")] = False,
    budget: scoring.Budget = None,
    fail_under: scoring.FailUnder = None,
    seed: scoring.Seed = 0,
    resamples: Annotated[
        int | None, typer.Option(min=100, max=MOST_RESAMPLES, help="1,000; down to 200 for a large set.")
    ] = None,
    json: Json = False,
    *,
    options: Options,
) -> None:
    """Score several detectors, and say whether their differences are real."""
    views = scoring.views_of(scoring.loaded(truth, detections, options), options, metric)
    views = scoring.with_budget(views, budget)
    if len(views) < 2:
        raise InputError(
            Message("There is only one model to compare."),
            Message("Name another detections file, or use boxscore evaluate."),
            file=str((detections or [truth])[0]),
        )
    if baseline not in (None, *(names := [view.model for view in views])):
        raise typer.BadParameter(f"choose from {', '.join(map(repr, names))}.", param_hint="--baseline")
    models = [_with_findings(view, scoring.model_json(view, options.slice_by)) for view in views]
    result = standings(views, resamples=resamples, seed=seed, progress=show_progress)
    print_notices(result.bootstrap.notices)
    if json:
        print(_comparison_json(result, models, seed))
    else:
        detection_tables.print_comparison(result, models, result.pairs(baseline, every=all_pairs))
    scoring.check_floor(scoring.maps_of(views), fail_under, views[0].map_title)


@with_flags(TASKS, *COMMANDS)
def report(
    truth: scoring.Truth,
    output: Annotated[Path, typer.Option(metavar="FILE", help="The file to write: .html or .pdf.")],
    detections: scoring.Detections = None,
    task: TaskName = "detection",
    summary: Annotated[
        bool, typer.Option("--summary", help="One page, with the recommendation first.")
    ] = False,
    title: Annotated[str, typer.Option(metavar="TEXT", help="The report's title.")] = "",
    note: Annotated[str, typer.Option(metavar="TEXT", help="A few words of your own, under the title.")] = "",
    metric: Ranked = None,
    budget: scoring.Budget = None,
    fail_under: scoring.FailUnder = None,
    seed: scoring.Seed = 0,
    crops: Annotated[bool, typer.Option("--crops", help="Include crops of the worst mistakes.")] = False,
    json: Json = False,
    *,
    options: Options,
) -> None:
    """Write a report as one file, which opens offline."""
    cover = Cover(title, note)
    if task != "detection":
        if metric or fail_under is not None or seed or crops or budget:
            raise typer.BadParameter(
                "--metric, --fail-under, --seed, --crops and --budget are for detections."
            )
        outputs = scored(task, [truth, *(detections or ())], options, output, cover, summary=summary)
        if json:
            print(outputs.json())
        return
    from dashboard.output.figures.style import coloured
    from dashboard.output.report.detection import detection_report
    from dashboard.output.report.summary import summary_report
    from dashboard.output.write_ups.detection import detection_write_up

    write_report, work = report_writer(output), scoring.loaded(truth, detections, options)
    views = scoring.with_budget(scoring.views_of(work, options, metric, ranks_as_benchmark=True), budget)

    def page() -> str:
        if summary:
            return summary_report(
                detection_write_up(standings(views, seed=seed, progress=show_progress), seed), cover
            ).html()
        return detection_report(
            views[0],
            cover,
            seed=seed,
            slice_by=options.slice_by,
            crops=crops,
            decisions=work.decisions,
            progress=show_progress,
        )

    with coloured(work.drafts[task]):
        write_report(page)
    if json:
        models = [_with_findings(view, scoring.model_json(view, options.slice_by)) for view in views]
        print(result_json("detection", views[0].settings, notices_of(views), models))
    scoring.check_floor(scoring.maps_of(views), fail_under, views[0].map_title)


def _with_findings(view: View, model: dict[str, Any]) -> dict[str, Any]:
    """Only where the files give something to slice by, so that plain scoring stays quick."""
    if has_metadata(view.evaluation.dataset):
        model["weak_spots"] = [spot.to_dict() for spot in view.point.weak_spots()]
    if attributes := recall_by_attribute(view.point):
        model["attributes"] = attributes
    return model


def _add_intervals(view: View, model: dict[str, Any], slice_by: list[str] | None) -> None:
    estimates = {
        metric: estimate(scorer_of(view.point, metric), by_class=metric == "map") for metric in METRICS
    }
    model["intervals"] = {metric: each.overall.interval for metric, each in estimates.items()}
    for row in model["classes"]:
        row["ap_interval"] = estimates["map"].class_interval(row["name"])
    if slice_by:
        model["slices"] = slice_rows(
            view.point, slices_of(view.evaluation.dataset, slice_by), interval_of="map"
        )


def _comparison_json(result: Standings, models: list[dict[str, Any]], seed: int) -> str:
    views, tested = result.views, result.bootstrap
    for view, model in zip(views, models, strict=True):
        own = tested.estimates[view.model]
        model["value"], model["interval"] = own.overall.value, own.overall.interval
        model["map_interval"] = (
            model["interval"] if tested.metric == "map" else view.point.interval(seed=seed)
        )
        for row in model["classes"]:
            row["interval"] = own.class_interval(row["name"])
    return result_json(
        "detection",
        views[0].settings | {"metric": tested.metric, "seed": seed, "resamples": tested.resamples},
        [*notices_of(list(views)), *tested.notices, *tested.groups.notices],
        models,
        pairs=tested.pairs,
        verdict=str(result.verdict),
        reversals=result.reversals,
        history=result.history and result.history.to_dict(),
        families=result.families and result.families.to_dict(),
        costs=[result.trade_off(cost).to_dict(views[0].budget_for(cost)) for cost in result.costs],
    )
