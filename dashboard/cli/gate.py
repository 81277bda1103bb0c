"""`boxscore gate`."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, cast, get_args

import typer

from dashboard.cli import scoring
from dashboard.cli.flags import with_flags
from dashboard.cli.output import Json, print_notices, print_table, printable, write_file
from dashboard.cli.progress import show_progress
from dashboard.output.exports import result_json, text_rows
from dashboard.state.view import notices_of
from metrics.core.fields import where_text
from metrics.core.gate import Gate
from metrics.core.subset_scorer import check_metric
from metrics.detection.comparison.gate import gate as run_gate
from metrics.messages import InputError, Message, Notice, examples
from metrics.options import OPTIONS, Options
from metrics.options.table import COMMANDS
from metrics.project.loader import results_of

if TYPE_CHECKING:
    from dashboard.output.gate_summary import GateSubject

Names = tuple[str | None, str | None]
ModelName = Annotated[str | None, typer.Option(metavar="NAME", help="Needed with more than two models.")]


class _Checked(NamedTuple):
    gate: Gate
    subject: GateSubject
    settings: dict[str, Any]
    notices: Sequence[Notice]
    models: Callable[[], list[dict[str, Any]]]
    floor: tuple[dict[str, float], str]
    """What `--fail-under` looks at, and its name."""


def _share(value: float) -> float:
    # Given in points, it would let every candidate pass.
    if not 0 <= value < 1:
        raise typer.BadParameter("it must be 0 or more and below 1, such as 0.01 for one point.")
    return value


@with_flags(["detection", "segmentation"], *COMMANDS)
def gate(
    truth: scoring.Truth,
    detections: Annotated[
        list[Path] | None, typer.Argument(metavar="BASELINE CANDIDATE", help="The two models' detections.")
    ] = None,
    task: Annotated[
        Literal["detection", "segmentation"], typer.Option(help="What the files hold.")
    ] = "detection",
    metric: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help=f"One of {', '.join(OPTIONS['metric'].choices)}. By default the protocol's own; "
            "hota for trackers; miou for segmentation, or dice with two classes.",
        ),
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

    rules = {"tolerance": tolerance, "by_class": by_class, "strict": strict, "seed": seed}
    check = _of_detectors if task == "detection" else _of_masks
    checked = check(truth, detections or [], options, (baseline, candidate), metric, rules)
    result, subject = checked.gate, checked.subject
    if markdown is not None:
        write_file(markdown, gate_summary.gate_markdown(result, subject))
    if json:
        own = {"metric": result.metric, "tolerance": tolerance, "strict": strict, "seed": seed}
        print(
            result_json(task, checked.settings | own, checked.notices, checked.models(), **result.to_dict())
        )
    else:
        table = titled(gate_summary.checks_table(result, subject), gate_summary.check_headings(result))
        print_table(f"{subject.candidate} against {subject.baseline}", text_rows(table))
        for line in (
            gate_summary.gate_verdict(result, subject),
            *gate_summary.gate_sentences(result, subject),
        ):
            print(printable(str(line)))
    scoring.check_floor(checked.floor[0], fail_under, checked.floor[1])
    if not result.passed:
        raise typer.Exit(1)


def _of_detectors(
    truth: Path, models: list[Path], options: Options, names: Names, metric: str | None, rules: dict[str, Any]
) -> _Checked:
    from dashboard.output.gate_summary import GateSubject

    if metric:
        check_metric(metric, get_args(scoring.Metric))
    work = scoring.loaded(truth, models, options)
    views = scoring.views_of(work, options, cast("scoring.Metric | None", metric), ranks_as_benchmark=True)
    by_name = {view.model: view for view in views}
    old, new = (by_name[name] for name in _pair(by_name, *names))
    result = run_gate(
        old.point, new.point, metric=old.metric, progress=show_progress, slice_by=options.slice_by, **rules
    )
    return _Checked(
        result,
        GateSubject.of(old, new),
        old.settings,
        [*notices_of([old, new]), *result.groups.notices],
        lambda: [scoring.model_json(view, options.slice_by) for view in (old, new)],
        (scoring.maps_of([new]), new.map_title),
    )


def _of_masks(
    truth: Path, models: list[Path], options: Options, names: Names, metric: str | None, rules: dict[str, Any]
) -> _Checked:
    from dashboard.output.gate_summary import GateSubject
    from dashboard.output.tables.segmentation import measure_name, settings_of

    whole = results_of("segmentation", truth, models, options)
    print_notices(whole.notices)
    old, new = _pair(whole.data.models, *names)
    result = whole.only([old, new])
    gate = result.gate(old, new, metric=metric, slice_by=options.slice_by, **rules)
    measure = measure_name(gate.metric)
    return _Checked(
        gate,
        GateSubject(old, new, measure, where_text(result.conditions)),
        settings_of(result),
        result.notices,
        lambda: result.model_dicts(options.slice_by),
        ({new: gate.checks[0].candidate}, str(measure)),
    )


def _pair(by_name: Collection[str], baseline: str | None, candidate: str | None) -> tuple[str, str]:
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
    return str(baseline), str(candidate)
