"""`boxscore audit`."""

from __future__ import annotations

import sys
from collections import Counter
from pathlib import Path
from typing import Annotated, Literal

import typer

from dashboard.cli.flags import with_flags
from dashboard.cli.output import Json, check_suffix, print_notices, print_table, printable, write_file
from dashboard.cli.scoring import Detections, Truth, loaded
from dashboard.output.exports import result_json, text_rows, to_csv
from metrics.options import Options

SHOWN = 20


def _file(metavar: str, text: str) -> typer.models.OptionInfo:
    return typer.Option(metavar=metavar, help=text)


@with_flags(["detection"], "rules", "names")
def audit(
    truth: Truth,
    detections: Detections = None,
    *,
    output: Annotated[Path | None, _file("FILE.csv", "Write all the suspects.")] = None,
    decisions: Annotated[Path | None, _file("FILE.csv", "Write a saved project's decisions.")] = None,
    corrected: Annotated[Path | None, _file("FILE", "Write the truth with the accepted fixes.")] = None,
    corrected_format: Annotated[
        Literal["original", "coco", "yolo", "cvat", "label-studio"] | None,
        typer.Option(help="By default the truth's own files if FILE's suffix fits them, and else coco."),
    ] = None,
    json: Json = False,
    options: Options,
) -> None:
    """Rank likely mistakes in the ground truth. Several models that agree are stronger evidence."""
    from metrics.tasks.detection.audit import FAVOURS, Audit

    for path in (output, decisions):
        check_suffix(path, ".csv")
    result = Audit.of(loaded(truth, detections, options), options)
    has_fixes = any(each.verdict == "accepted" for each in result.decisions)
    notices = [*result.project.notices, *[FAVOURS] * has_fixes]
    print_notices(notices)
    if corrected:
        format = result.exports.settle(corrected_format, corrected)
        print_notices(result.exports.warnings(format))
        result.export(corrected, format)
        print(f"Wrote {printable(str(corrected))}", file=sys.stderr)
    for path, table in ((output, result.table), (decisions, result.decisions_table)):
        if path:
            write_file(path, to_csv(table()).decode())
    effect = result.effect().rename(columns={"model": "name"}) if has_fixes else None
    rules = result.rules
    if json:
        models = [{"name": name} for name in result.project.models]
        verdicts = {at: each.verdict for at, each in result.decided.items()}
        suspects = [
            {**each.to_dict(), "verdict": verdicts.get(at)} for at, each in enumerate(result.suspects)
        ]
        scored: list = models if effect is None else effect.to_dict("records")
        print(
            result_json(
                "audit", {"geometry": rules.geometry, "where": {}}, notices, scored, suspects=suspects
            )
        )
        return
    kinds = Counter(each.kind for each in result.suspects)
    counts = "".join(f", {count:,} {kind}" for kind, count in kinds.most_common())
    rows = [
        (
            each.kind,
            each.image,
            "" if each.annotation_id is None else str(each.annotation_id),
            f"{each.reason} {each.fix}",
            f"{each.likelihood:.2f}",
        )
        for each in result.suspects[:SHOWN]
    ]
    header = ("Kind", "Image", "Id", "Reason and fix", "Likelihood")
    print_table(f"Suspects: {len(result.suspects):,}{counts}", [header, *rows], text_columns=4)
    if len(result.suspects) > SHOWN:
        print(f"These are the likeliest {SHOWN}. --output or --json gives them all.")
    if effect is not None:
        at = f"{rules.name}, {rules.geometry}, {rules.overlap_name} 0.5"
        print_table(f"With the accepted fixes ({at})", text_rows(effect))
