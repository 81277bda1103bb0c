"""How a detection or an object looks for each outcome."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from dashboard.i18n.language import later, tr, translate
from dashboard.output.figures import style
from dashboard.output.pictures.canvas import Canvas, Look, Shape
from dashboard.output.text import plain_message
from dashboard.state.view import View
from metrics.detection.analysis.case_filters import one_for_each_track
from metrics.detection.analysis.cases import NONE, Cases, error_cases
from metrics.detection.analysis.reasons import ExplainedBox, Explainer, Outcome

LOOKS: dict[Outcome, Look] = {
    "fp": Look("fp", style.FP, False),
    "fn": Look("fn", style.FN, True),
    "tp": Look("tp", style.TP, False),
    "found": Look("tp", style.TP, True),
    "not kept": Look("ignored", style.NEUTRAL, False),
    "ignored": Look("ignored", style.NEUTRAL, False),
    "not counted": Look("ignored", style.NEUTRAL, True),
}
"""In the order in which they are listed."""
_PLAIN_TITLES = {
    "miss": later("Missed: {name}"),
    "background": later("False alarm: {name}"),
    "class": later("{truth} taken for {name}"),
    "localisation": later("Poor fit: {name}"),
    "duplicate": later("Found twice: {name}"),
    "both": later("{truth} taken for {name}"),
}


def shape_id(row: int, *, is_truth: bool) -> str:
    """It does not change with the thresholds, and all models' views of an object share it."""
    return "" if row == NONE else f"{'o' if is_truth else 'd'}{row}"


def judged_shapes(view: View, canvas: Canvas, boxes: Sequence[ExplainedBox]) -> list[Shape]:
    geometry, overlap = view.evaluation.matcher.geometry, view.protocol.overlap_name

    def shape(box: ExplainedBox) -> Shape:
        against = None if box.partner == NONE else box.partner
        outline = (
            geometry.object_outline(box.row) if box.is_truth else geometry.detection_outline(box.row, against)
        )
        code = box.outcome.upper() if box.outcome in ("tp", "fp", "fn") else ""
        score = "" if box.score is None else f"{box.score:.2f}"
        return canvas.shape(
            shape_id(box.row, is_truth=box.is_truth),
            box.corners,
            LOOKS[box.outcome],
            outline,
            partner=shape_id(box.partner, is_truth=not box.is_truth),
            name=box.name,
            title=" ".join(filter(None, (code, box.name or tr("any class"), score))),
            note="" if box.iou is None else f"{overlap} {box.iou:.2f}",
            reason=plain_message(box.reason),
        )

    return list(map(shape, boxes))


def case_cards(view: View, cases: Cases, *, as_misses: bool = False) -> list[dict[str, Any]]:
    """`as_misses` titles a mix-up by its object, and not by its detection."""
    explainer, cards = Explainer(view.point), []
    for boxes in (explainer.case(cases, at) for at in range(len(cases))):
        canvas = Canvas.of(view, view.evaluation.dataset.images[boxes[0].image])
        shapes = judged_shapes(view, canvas, boxes)
        first = next((each for each in shapes if as_misses and each["is_truth"]), shapes[0])
        cards.append(canvas.card(shapes, **{key: first[key] for key in ("title", "reason", "colour")}))
    return cards


def worst_cards(view: View, count: int) -> list[dict[str, Any]]:
    """The worst case of each type of error in turn, the commonest type first, under plain titles."""
    explainer, evaluation = Explainer(view.point), view.evaluation
    by_type = {
        kind: one_for_each_track(error_cases(view.point, kind, evaluation.selected), evaluation.matcher)
        for kind in _PLAIN_TITLES
    }
    kinds = sorted(by_type, key=lambda kind: -len(by_type[kind]))
    turns = [(kind, at) for at in range(count) for kind in kinds if at < len(by_type[kind])]
    cards = []
    for kind, at in turns[:count]:
        own, *partners = explainer.case(by_type[kind], at)
        title = translate(_PLAIN_TITLES[kind]).format(name=own.name, truth=(partners or [own])[0].name)
        cards.append(case_cards(view, by_type[kind][at : at + 1])[0] | {"title": title})
    return cards
