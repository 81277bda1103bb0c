"""`boxscore gate`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from dashboard.cli import scoring
from dashboard.cli.output import Json, print_table, printable, write_file
from dashboard.output.exports import result_json, text_rows
from dashboard.state.view import View, notices_of
from metrics.detection.comparison.gate import gate as run_gate
from metrics.messages import InputError, Message, examples
from metrics.options import Options

ModelName = Annotated[str | None, typer.Option(metavar="NAME", help="Needed with more than two models.")]


def _share(value: float) -> float:
    # Given in points, it would let every candidate pass.
    if not 0 <= value < 1:
        raise typer.BadParameter("it must be 0 or more and below 1, such as 0.01 for one point.")
    return value


@scoring.with_scoring_flags
def gate(
    truth: scoring.Truth,
    detections: Annotated[
        list[Path] | None, typer.Argument(metavar="BASELINE CANDIDATE", help="The two models' detections.")
    ] = None,
    metric: Annotated[
        scoring.Metric | None, typer.Option(help="By default the protocol's own, or hota for trackers.")
    ] = None,
    tolerance: Annotated[float, typer.Option(callback=_share, help="A loss of this much is accepted.")] = 0.0,
    by_class: Annotated[bool, typer.Option("--by-class", help="Also check each class.")] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Also fail on a loss that may be chance.")] = False,
    markdown: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a summary for a pull request.")
    ] = None,
    baseline: ModelName = None,
    candidate: ModelName = None,
    fail_under: scoring.FailUnder = None,
    seed: scoring.Seed = 0,
    json: Json = False,
    *,
    options: Options,
) -> None:
    """Exit 1 if a candidate is worse than its baseline: overall, in a class or in a slice."""
    from dashboard.output import gate_summary
    from dashboard.output.column_titles import titled

    views = scoring.views_of(
        scoring.loaded(truth, detections, options), options, metric, ranks_as_benchmark=True
    )
    old, new = _pair(views, baseline, candidate)
    result = run_gate(
        old.point,
        new.point,
        metric=old.metric,
        tolerance=tolerance,
        by_class=by_class,
        slice_by=options.slice_by,
        strict=strict,
        seed=seed,
    )
    subject = gate_summary.GateSubject.of(old, new)
    if markdown is not None:
        write_file(markdown, gate_summary.gate_markdown(result, subject))
    if json:
        settings = old.settings | {
            "metric": result.metric,
            "tolerance": tolerance,
            "strict": strict,
            "seed": seed,
        }
        models = [scoring.model_json(view, options.slice_by) for view in (old, new)]
        notices = [*notices_of([old, new]), *result.groups.notices]
        print(result_json("detection", settings, notices, models, **result.to_dict()))
    else:
        table = titled(gate_summary.checks_table(result, subject), gate_summary.check_headings(result))
        print_table(f"{new.model} against {old.model}", text_rows(table))
        for line in (
            gate_summary.gate_verdict(result, subject),
            *gate_summary.gate_sentences(result, subject),
        ):
            print(printable(str(line)))
    scoring.check_floor(scoring.maps_of([new]), fail_under, new.map_title)
    if not result.passed:
        raise typer.Exit(1)


def _pair(views: list[View], baseline: str | None, candidate: str | None) -> tuple[View, View]:
    by_name = {view.model: view for view in views}
    others = [name for name in by_name if name not in (baseline, candidate)]
    if len(by_name) == 2:
        baseline, candidate = baseline or others.pop(0), candidate or others.pop()
    if baseline not in by_name or candidate not in by_name or baseline == candidate:
        raise InputError(
            Message("A gate needs two models, and these are here: {names}.", names=examples(by_name, 20)),
            Message(
                "Give the baseline and then the candidate, or name them with --baseline and --candidate."
            ),
        )
    return by_name[baseline], by_name[candidate]
