"""One whole image in the viewer, for one model or two side by side."""

from __future__ import annotations

from functools import partial
from typing import Any

import msgspec

from dashboard.detection.gallery import open_image
from dashboard.detection.selection import Selection
from dashboard.i18n.language import tr
from dashboard.output.figures import style
from dashboard.output.pictures.canvas import Canvas
from dashboard.output.pictures.outcomes import LOOKS, judged_shapes
from dashboard.state import url
from dashboard.state.view import View
from dashboard.widgets.choices import class_options
from dashboard.widgets.live import live_part
from dashboard.widgets.viewer import Action, around, backdrop, return_to_card, show_viewer
from metrics.core.unique_names import shortened
from metrics.detection.analysis.reasons import Explainer
from metrics.detection.tracking.tracks import has_tracks

MOST_BOXES = 200


def show_image(selection: Selection, image: str) -> None:
    view, case = selection.view, url.read("case")
    others = [name for name in view.cache.project.models if name != view.model]
    rival, is_at_own_best = next(iter(url.names("against", others)), ""), url.is_on("own_best")

    def views_at(first: View) -> list[View]:
        second = [first.of(rival)] if rival else []
        return [first, *(each.at_best_f1() if is_at_own_best else each for each in second)]

    def slide(name: str, id: str, place: int | None) -> dict[str, Any]:
        position = (
            "" if place is None else tr("{place:,} of {count:,}", place=place + 1, count=len(selection))
        )
        panels = [_panel(each, name, id if each is view else "") for each in views]
        picture = backdrop(view.cache.project, Canvas.of(view, name))
        return {**picture, "id": id, "focus": id, "position": position, "panels": panels}

    def frame(moved: View) -> dict[str, bytes]:
        panels = [_panel(each, image, case if each is moved else "") for each in views_at(moved)]
        return {"panels": msgspec.json.encode(panels)}

    # An image or a case that is not in the list is put first.
    views, place = views_at(view), selection.place_of(image, case)
    near = around(-1 if place is None else place, len(selection))
    slides = [slide(image, case, place) if at == place else slide(*selection.entry(at), at) for at in near]
    slides = [slide(image, case, None), *slides] if place is None else slides
    live_part("viewer", frame)
    switches = [("TP", "tp", style.TP), ("FP", "fp", style.FP), ("FN", "fn", style.FN)]
    switches += [
        (tr("ignored"), "ignored", style.NEUTRAL),
        (tr("Truth"), "truth", ""),
        (tr("Detections"), "model", ""),
    ]
    data = {"slides": slides, "at": 0 if place is None else near.index(place), "switches": switches}
    options = class_options(others, tr("No second model")) | shortened(others)
    rivals = list(options.items()) if others else []
    show_viewer(
        {**data, "rivals": rivals, "rival": rival, "plays": has_tracks(view.evaluation.dataset)},
        partial(_act, selection),
    )


def _panel(view: View, image: str, case: str) -> dict[str, Any]:
    """The mistakes come first. The case and its partner are there even if they score too low."""
    index, explainer = view.evaluation.dataset.images.index(image), Explainer(view.point)
    row = int(case[1:]) if case[1:].isdecimal() and len(case) < 12 else -1
    boxes, left_out = explainer.image(index, MOST_BOXES, explainer.pair(index, row, is_truth=case[:1] == "o"))
    boxes.sort(key=lambda box: list(LOOKS).index(box.outcome))
    note = tr(
        "{count:,} box is not drawn. Raise the confidence or choose classes.",
        "{count:,} boxes are not drawn. Raise the confidence or choose classes.",
        count=left_out,
    )
    return {
        "title": f"{view.model} · {view.at_both}",
        "shapes": judged_shapes(view, Canvas.of(view, image), boxes),
        "note": note if left_out else "",
    }


def _act(selection: Selection, action: Action) -> None:
    if action["do"] == "go":
        open_image(action)
    elif action["do"] == "play":
        open_image(action)
        url.write("show", "gaps")
    elif action["do"] == "rival":
        url.write("against", str(action["value"]) or None)
    elif action["do"] == "close":
        return_to_card(action["id"] or action["image"], selection.place_of(action["image"], action["id"]))
        url.write("image", None)
        url.write("case", None)
