"""Which cases the gallery and the viewer show."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import streamlit as st

from dashboard.i18n.language import tr
from dashboard.output.error_names import error_names
from dashboard.output.figures.matrix import others_label
from dashboard.output.pictures.events import Events
from dashboard.output.pictures.outcomes import shape_id
from dashboard.state import query, url
from dashboard.state.view import CHANGES, View
from dashboard.widgets.choices import class_options, url_number, url_select, url_text, url_toggle
from metrics.core.arrays import Ints
from metrics.core.unique_names import unlike_any
from metrics.detection.analysis import cases
from metrics.detection.analysis.case_filters import CaseFilter, Order, by_image, images_of
from metrics.detection.analysis.shape_errors import box_only_pairs
from metrics.detection.comparison.changes import Changes
from metrics.detection.tracking.timelines import EventKind
from metrics.detection.tracking.tracks import has_tracks, is_tracker

_FINDERS = {
    "mistakes": cases.all_mistakes,
    "fp": cases.false_positives,
    "fn": cases.false_negatives,
    "tp": cases.true_positives,
}
OTHERS = "(other)"
Select = Callable[..., str]


@dataclass(frozen=True)
class Selection:
    """A list of entries: cases, or the images that have them."""

    view: View
    cases: cases.Cases
    not_kept: int
    """How many more there are under the confidence threshold."""
    counts: Ints | None
    """Each image's cases, where the entries are images."""
    images: Ints
    """The image of each entry."""

    def __len__(self) -> int:
        return len(self.images)

    def entry(self, place: int) -> tuple[str, str]:
        """Its image, and the id of its shape unless it is a whole image."""
        name = self.view.evaluation.dataset.images[self.images[place]]
        is_truth, row = self._rows[0][place], int(self._rows[1][place])
        return name, shape_id(row, is_truth=is_truth) if self.counts is None else ""

    def place_of(self, image: str, case: str) -> int | None:
        """Without a case, that of the image's first entry."""
        places = np.flatnonzero(self.images == self.view.evaluation.dataset.images.index(image)).tolist()
        return next((at for at in places if not case or self.entry(at)[1] == case), None)

    @cached_property
    def _rows(self) -> tuple[Any, Ints]:
        is_truth, source = self.cases.detections == cases.NONE, self.view.evaluation.matcher.ranking.source
        return is_truth, np.where(is_truth, self.cases.objects, np.append(source, 0)[self.cases.detections])


def choose_cases(view: View, *, with_controls: bool) -> Selection | Events:
    select: Select = url_select if with_controls else _read_choice
    show = _choose_list(view, select)
    if kind := next((each for each in event_lists(view) if each == show), None):
        return Events.of(view, kind)
    if show in CHANGES and url.is_on("any_score"):
        view = view.at_any_score()
    found, not_kept = _cases(view, show, select)
    matcher, wanted = view.evaluation.matcher, _case_filter(view)
    if with_controls:
        _show_filters(view, wanted)
    found = wanted.apply(found, matcher)
    images, counts = (
        by_image(found, matcher, wanted.order) if url.is_on("by_image") else (images_of(found, matcher), None)
    )
    return Selection(view, found, not_kept, counts, images)


def event_lists(view: View) -> dict[EventKind, str]:
    """In a video, a run of frames with one mistake is one case."""
    dataset = view.evaluation.dataset
    lists: dict[EventKind, str] = {"gaps": tr("Gaps")} if has_tracks(dataset) else {}
    if is_tracker(dataset):
        lists |= {"ghosts": tr("Ghosts"), "switches": tr("Identity switches"), "fragments": tr("Fragments")}
    return lists


def _choose_list(view: View, select: Select) -> str:
    others = [name for name in view.cache.project.models if name != view.model]
    options = {
        **{str(kind): title for kind, title in event_lists(view).items()},
        "mistakes": tr("All mistakes"),
        "fp": tr("False positives"),
        "fn": tr("False negatives"),
        "tp": tr("True positives"),
        "cell": tr("A matrix cell"),
        **{kind: tr("Error type: {name}", name=name) for kind, name in error_names().items()},
    }
    if view.protocol.scores_shapes:
        options["box_only"] = tr("Right box, wrong shape")
    if others:
        options |= {"fixed": tr("Found, but not by the baseline"), "broken": tr("Found only by the baseline")}
        options["new_alarms"] = tr("False alarms the baseline lacks")
    return select(tr("Show"), options, key="show", width=240, hide_label=True)


def _cases(view: View, show: str, select: Select) -> tuple[cases.Cases, int]:
    others = [name for name in view.cache.project.models if name != view.model]
    if show == "cell":
        return _matrix_cell(view, select), 0

    dataset = view.evaluation.dataset
    name = select(
        tr("Class"), class_options(dataset.classes, tr("Any class")), key="of", width=140, hide_label=True
    )
    classes = np.array(dataset.classes, dtype=object) == name if name else view.evaluation.selected
    if show in _FINDERS:
        return _FINDERS[show](view.point, classes), 0
    if show == "box_only":
        objects = box_only_pairs(view.point)[0]
        return cases.object_cases(view.point, objects[classes[dataset.objects.label[objects]]]), 0
    if show not in CHANGES:
        return cases.error_cases(view.point, show, classes), cases.errors_not_kept(view.point, show, classes)
    rivals = {rival: tr("Baseline: {model}", model=view.of(rival).short_name) for rival in others}
    baseline = view.of(select(tr("Baseline"), rivals, key="against", width=280, hide_label=True))
    if url.is_on("own_best") and not url.is_on("any_score"):
        baseline = baseline.at_best_f1()
        if select is url_select:
            st.caption(tr("Baseline at confidence {value}", value=baseline.confidence), width="content")
    if url.is_on("any_score"):
        baseline = baseline.at_any_score()
    if select is url_select:
        url_toggle(tr("At any score"), key="any_score")
    changes = Changes(baseline.point, view.point)
    if show == "new_alarms":
        false = cases.false_positives(view.point, classes)
        return false[np.isin(false.detections, changes.new_alarms)], 0
    changed = getattr(changes, show) & classes[dataset.objects.label]
    return cases.object_cases(view.point, changed.nonzero()[0]), 0


def cell_query(
    classes: Sequence[str], rows: Sequence[int], columns: Sequence[int]
) -> dict[str, str | list[str]]:
    """An empty name stands for background. The others may be thousands, so `besides` lists the rest."""
    names = (*classes, "")
    query: dict[str, str | list[str]] = {}
    for key, indices in (("truth", rows), ("predicted", columns)):
        query[key] = names[indices[0]] if len(indices) == 1 else unlike_any(OTHERS, classes)
        if len(indices) > 1:
            query["besides"] = [classes[at] for at in np.setdiff1d(np.arange(len(classes)), indices)]
    return query


def _matrix_cell(view: View, select: Select) -> cases.Cases:
    classes = view.evaluation.dataset.classes
    names = class_options(classes, tr("background"))
    indices = {name: [at] for at, name in enumerate((*classes, ""))}
    if besides := url.names("besides", classes):
        key = unlike_any(OTHERS, classes)
        indices[key] = [at for at, name in enumerate(classes) if name not in besides]
        names[key] = others_label(len(indices[key]), classes)
    rows = {key: tr("Truth: {name}", name=name) for key, name in names.items()}
    columns = {key: tr("Predicted: {name}", name=name) for key, name in names.items()}
    truth = select(tr("Truth"), rows, key="truth", default=next(iter(classes), ""), hide_label=True)
    predicted = select(tr("Predicted"), columns, key="predicted", hide_label=True)
    return cases.cell_cases(view.point, indices[truth], indices[predicted])


def _read_choice(
    _: str, options: Mapping[str, str], *, key: str, default: str | None = None, **looks: Any
) -> str:
    """What `url_select` would give, with no control."""
    return next(each for each in (*url.read_all(key)[-1:], default or "", *options) if each in options)


def _orders() -> dict[Order, str]:
    return {
        "worst": tr("Worst first"),
        "highest": tr("Highest score first"),
        "lowest": tr("Lowest score first"),
        "largest": tr("Largest first"),
        "smallest": tr("Smallest first"),
        "name": tr("By file name"),
    }


def _case_filter(view: View) -> CaseFilter:
    least, most = (
        query.number(url.parameters(), key, np.nan, -query.LARGEST, query.LARGEST)
        for key in ("least_score", "most_score")
    )
    bands = view.protocol.size_bands if view.evaluation.dataset.in_pixels else ()
    return CaseFilter(
        url.read("search").strip(),
        next((band for band in bands if band.name == url.read("size")), None),
        None if np.isnan(least) else least,
        None if np.isnan(most) else most,
        next((order for order in _orders() if order == url.read("order")), "worst"),
    )


def _show_filters(view: View, wanted: CaseFilter) -> None:
    name = tr("File name")
    url_text(
        name,
        key="search",
        placeholder=name,
        icon=":material/search:",
        label_visibility="collapsed",
        width=140,
    )
    in_use = bool(wanted.size) + (wanted.least_score is not None) + (wanted.most_score is not None)
    filters = tr("{count} filter", "{count} filters", count=in_use)
    label = _orders()[wanted.order] + (f" · {filters}" if in_use else "")
    with st.popover(label, icon=":material/filter_list:", key="case_filters"):
        url_select(tr("Order"), {str(key): text for key, text in _orders().items()}, key="order", width=260)
        url_toggle(tr("One card for each image"), key="by_image")
        if view.evaluation.dataset.in_pixels:
            sizes = {"small": tr("Small"), "medium": tr("Medium"), "large": tr("Large")}
            url_select(tr("Size"), {"": tr("All"), **sizes}, key="size", width=260)
        if view.evaluation.dataset.has_scores:
            url_number(tr("Score from"), wanted.least_score, key="least_score", step=0.05, width=260)
            url_number(tr("Score up to"), wanted.most_score, key="most_score", step=0.05, width=260)
