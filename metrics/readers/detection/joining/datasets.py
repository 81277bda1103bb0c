"""The steps from what was read to what the engine scores."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from metrics.core.arrays import Floats, Ints
from metrics.detection.dataset import ALL_CLASSES, Dataset, Detections, Objects
from metrics.detection.geometry.shapes import check_padding
from metrics.detection.matching.exemptions import ABSENT
from metrics.messages import InputError, Message, Notice, examples
from metrics.options import Options
from metrics.readers.detection.boxes.annotations import Annotations, Image, Names, Reading
from metrics.readers.detection.boxes.class_lists import are_codes, read_names, with_codes_named, with_names
from metrics.readers.detection.boxes.corners import box_areas, corners_of, describe
from metrics.readers.detection.boxes.values import whole_number
from metrics.readers.detection.joining import checks
from metrics.readers.detection.joining.class_files import as_class_files
from metrics.readers.detection.joining.classes import ClassLinks, TruthClasses, link_classes
from metrics.readers.detection.joining.copies import without_copies
from metrics.readers.detection.joining.evidence import Evidence
from metrics.readers.detection.joining.image_doubts import check_coverage, check_numbering, check_offset
from metrics.readers.detection.joining.metadata import as_columns, image_fields
from metrics.readers.detection.joining.notices import (
    box_notices,
    class_notices,
    score_notices,
    shape_notices,
    truth_notices,
)
from metrics.readers.detection.joining.scales import check_scale, scaled_model, scaled_truth
from metrics.readers.detection.joining.search import RepairSearch, settle_model, settle_truth
from metrics.readers.detection.joining.shared_images import share_images
from metrics.readers.detection.joining.sizes import (
    estimate_notices,
    find_photos,
    find_sizes,
    pixel_scale,
    read_sizes,
)
from metrics.readers.detection.joining.spellings import with_spellings_merged
from metrics.readers.detection.joining.splits import choose_split
from metrics.readers.detection.joining.unjudged import judged_detections, judged_objects
from metrics.readers.files import limits
from metrics.readers.files.file import File

_CHANCE_MATCHES = 0.2


@dataclass(frozen=True)
class SideSummary:
    """How one side was read."""

    format: str
    reading: Reading
    is_normalised: bool
    images: int
    """How many of its images are scored."""
    images_read: int
    boxes: int
    classes: int
    scores: tuple[float, float] | None = None
    matched: float = 0.0
    """The share of a model's confident boxes that match an object."""

    @property
    def layout(self) -> Message:
        return describe(self.reading)


@dataclass(frozen=True)
class Joined:
    datasets: list[Dataset]
    truth: SideSummary
    models: list[SideSummary]
    images: Sequence[Image]
    class_titles: tuple[str, ...]
    """Every class before the class map."""


def join_models(
    truth: Annotations, models: Sequence[Annotations], options: Options, photos: Sequence[File]
) -> Joined:
    """Join all models at once, so that they share their images. Each side has its own options too.

    The names, sizes and metadata among the options have been read.
    """
    for model in models:
        checks.check_sides(truth, model)
    names = [
        m.hints.own_names if m.options.class_names is None else read_names(m.options.class_names)
        for m in models
    ]
    codes = next(
        (
            each
            for each in (truth.options.class_names, *names)
            if isinstance(each, Mapping) and are_codes(each)
        ),
        None,
    )
    if codes:
        truth, *models = (with_codes_named(side, codes) for side in (truth, *models))
        names = [None if each and are_codes(each) else each for each in names]
    if truth.hints.says_pixels and all(
        m.is_normalised and m.hints.layouts != ("cxcywh",) for m in models if len(m.image)
    ):
        truth, *models = (side.hinted(normalised=False) for side in (truth, *models))
    named = without_copies(checks.with_crowds_settled(_named(truth, names)), "truth_copies")
    models = [without_copies(as_class_files(named, model), "copies") for model in models]
    shared = share_images(choose_split(named, models, options.split), models)
    needs_sizes = any(
        side.is_normalised or len(side.hints.layouts) > 1 or side.hints.scales or side.options.box_scale
        for side in (shared.truth, *shared.models)
    )
    found = find_photos(shared.truth.images, photos) if needs_sizes else {}
    sizes = find_sizes(shared.truth.images, read_sizes(options.image_sizes or {}), found)
    scaled = scaled_truth(shared.truth, sizes)
    shared = replace(
        shared, truth=scaled, models=[scaled_model(scaled, each, sizes) for each in shared.models]
    )
    evidence = [
        Evidence(shared.truth, model, pixel_scale(shared.truth, model, sizes)) for model in shared.models
    ]
    reading, settled = settle_truth(shared.truth, list(zip(shared.models, evidence, strict=True)), sizes)
    settled = settled.noting(*truth_notices(shared.truth), *shape_notices(settled))
    class_map = with_spellings_merged(settled, list(zip(shared.models, names, strict=True)), options)
    joiner = _Joiner(settled, reading, shared.titles, sizes, class_map)
    results = [
        joiner.join(*each)
        for each in zip(
            models, shared.models, shared.indexes, names, evidence, shared.chance_errors, strict=True
        )
    ]
    titles = frozenset().union(*(links.titles for _, _, links, _ in results))
    fields, notices = image_fields(shared.truth.images, options.metadata or {})
    ids = tuple(whole_number(image.id or "") for image in shared.truth.images)
    if unknown := [name for name in options.class_map if name not in titles]:
        notice = Notice(
            "class_map_unused",
            "The class map names classes that no side has: {names}.",
            names=examples(unknown),
        )
        notices.append(notice)
    protocol = "lvis" if ABSENT in fields and not truth.hints.is_from_version_1 else "coco"
    datasets = [
        replace(
            dataset,
            image_fields=fields,
            image_ids=ids,
            usual_protocol=protocol,
            notices=(*dataset.notices, *notices),
        )
        for dataset, *_ in results
    ]
    first = datasets[0]
    return Joined(
        datasets=datasets,
        truth=SideSummary(
            truth.origin.format,
            reading,
            truth.is_normalised,
            len(first.images),
            len(truth.images),
            int((first.objects.label != ALL_CLASSES).sum()),
            first.truth_classes,
        ),
        models=[
            _summary(model, dataset, model_reading, int((index >= 0).sum()), matched)
            for model, (dataset, model_reading, _, matched), index in zip(
                models, results, shared.indexes, strict=True
            )
        ],
        images=shared.truth.images,
        class_titles=tuple(dict.fromkeys([*joiner.classes.titles.values(), *sorted(titles)])),
    )


def _named(truth: Annotations, model_names: Sequence[Names | None]) -> Annotations:
    """A truth of bare ids takes the names that were given for the detections."""
    if truth.options.class_names is not None:
        named = with_names(truth, read_names(truth.options.class_names))
        unused = Notice(
            "class_names_unused",
            "{file} names its classes itself, so the names that were given for it are not used.",
            file=truth.name,
        )
        return named.noting(unused) if named is truth else named
    given = next(filter(None, model_names), None)
    is_bare = all(label.name is None for label in truth.labels)
    return with_names(truth, given) if given and is_bare else truth


def _summary(
    model: Annotations, dataset: Dataset, reading: Reading, joined: int, matched: float
) -> SideSummary:
    found = dataset.predictions
    has_range = dataset.has_scores and len(found) > 0
    return SideSummary(
        model.origin.format,
        reading,
        model.is_normalised,
        joined,
        len(model.images),
        len(found),
        int(np.count_nonzero(np.bincount(found.label))),
        dataset.score_extremes if has_range else None,
        matched,
    )


class _Joiner:
    """The truth, settled once, against one model at a time."""

    def __init__(
        self,
        truth: Annotations,
        reading: Reading,
        titles: tuple[str, ...],
        sizes: Floats,
        class_map: Mapping[str, str | None],
    ) -> None:
        self.reading, self.titles, self.sizes, self.class_map = reading, titles, sizes, class_map
        self.truth = truth
        self.classes = TruthClasses(self.truth)
        self._objects: dict[bool, tuple[Objects, list[Notice]]] = {}

    def join(
        self,
        as_read: Annotations,
        model: Annotations,
        index: Ints,
        names: Names | None,
        evidence: Evidence,
        chance_error: InputError | None,
    ) -> tuple[Dataset, Reading, ClassLinks, float]:
        """`model` is on the shared images, and `index` says where each image of `as_read` is among them."""
        options = model.options.updated({"class_map": self.class_map})
        reading, settled = settle_model(model, self.reading, evidence, self.sizes)
        links = link_classes(self.classes, settled, names, options)
        limits.check_classes(len(links.classes), model.name)
        hits, confident = evidence.overlaps(self.reading, reading).matched(links.truth, links.detections)
        matched = hits / max(confident, 1)
        if chance_error and matched < _CHANCE_MATCHES:
            raise chance_error
        may_ask, scale = not model.hints.is_from_version_1, evidence.sizes
        if may_ask and confident:
            self._check_placing(as_read, model, index, evidence, reading)
        search = RepairSearch(evidence, self.classes, settled, names, options, self.reading, reading)
        advice = search.check(links)
        if may_ask and matched >= _CHANCE_MATCHES:
            advice += check_coverage(self.truth, settled, index)
        elif may_ask and confident:
            check_numbering(self.truth, as_read, index)
        if (scale is None) not in self._objects:
            self._objects[scale is None] = self._build_objects(links, scale)
        objects, about_truth = self._objects[scale is None]
        kept = _relabelled(checks.without_track_ids(settled, reading), links.detections, lowest=0)
        kept = judged_detections(self.truth, kept, scale)
        kept = _with_all_keypoints(kept, objects) if kept.hints.omits_keypoints else kept
        corners = corners_of(kept, scale)
        areas = box_areas(kept, corners)
        score = np.ones(len(areas)) if kept.score is None else np.ascontiguousarray(kept.score)
        notices = [*about_truth, *advice, *kept.notices, *class_notices(model, links)]
        notices += [
            *estimate_notices(kept, self.sizes, scale),
            *shape_notices(kept),
        ]
        own = {at: label for label, at in zip(self.truth.labels, links.truth.tolist(), strict=False)}
        labels = [own.get(at) for at in range(len(links.classes))]
        notices += [
            *score_notices(kept),
            *box_notices(kept, corners, areas, scale),
        ]
        dataset = Dataset(
            images=self.titles,
            image_sizes=self.sizes,
            classes=links.classes,
            truth_classes=links.truth_classes,
            objects=objects,
            predictions=Detections(
                kept.image, kept.label, corners, areas, score, **_beside_boxes(kept, scale)
            ),
            in_pixels=scale is not None,
            has_scores=kept.score is not None or not len(areas),
            notices=tuple(notices),
            class_fields=as_columns(
                [self.truth.class_fields.get(each.title, {}) if each else {} for each in labels]
            ),
            class_ids=tuple(each.id if each else None for each in labels),
        )
        return dataset, reading, links, matched

    def _check_placing(
        self, as_read: Annotations, model: Annotations, index: Ints, evidence: Evidence, reading: Reading
    ) -> None:
        """Ask where the boxes fit clearly better on the next images, or on another scale."""

        def closeness(other: Ints) -> float:
            # The boxes may have been scaled since they were read, so those on the shared images are moved.
            target = np.full(len(model.images), -1)
            target[index[index >= 0]] = other[index >= 0]
            moved = model.on_images(model.images, target)
            return Evidence(self.truth, moved, evidence.sizes).overlaps(self.reading, reading).closeness

        now = evidence.overlaps(self.reading, reading).closeness
        check_offset(self.truth, as_read, index, now, closeness)
        check_scale(self.truth, model, self.sizes, now)

    def _build_objects(self, links: ClassLinks, scale: Floats | None) -> tuple[Objects, list[Notice]]:
        truth = _relabelled(judged_objects(self.truth, scale), links.truth, lowest=ALL_CLASSES)
        corners = corners_of(truth, scale)
        areas = box_areas(truth, corners)
        stated = areas if truth.area is None or truth.is_normalised else truth.area
        nothing = np.zeros(len(areas), dtype=bool)
        objects = Objects(
            image=truth.image,
            label=truth.label,
            corners=corners,
            box_area=areas,
            area=np.where(stated >= 0, stated, areas),
            crowd=(nothing if truth.crowd is None else truth.crowd) | (truth.label == ALL_CLASSES),
            difficult=nothing if truth.difficult is None else truth.difficult,
            states_area=None if stated is areas else stated >= 0,
            **_beside_boxes(truth, scale),
        )
        notices = [*truth.notices, *estimate_notices(truth, self.sizes, scale)]
        return objects, [*notices, *box_notices(truth, corners, areas, scale)]


def _with_all_keypoints(model: Annotations, objects: Objects) -> Annotations:
    """Each detection gets as many keypoints as its class has. The added ones were not found."""
    found, truth = model.shapes.keypoints, objects.shapes.keypoints
    if found is None or truth is None:
        return model
    counts = np.zeros(max(model.label.max(initial=0), objects.label.max(initial=0)) + 2, dtype=int)
    np.maximum.at(counts, objects.label, np.isfinite(truth[..., 2]).sum(axis=1))
    more = max(truth.shape[1] - found.shape[1], 0)
    check_padding(len(found), truth.shape[1], int(counts[model.label].sum()))
    points = np.pad(found, ((0, 0), (0, more), (0, 0)), constant_values=np.nan)
    is_added = (np.arange(points.shape[1]) < counts[model.label, None]) & np.isnan(points[..., 2])
    points[is_added, 2] = 0
    return model.changed(shapes=replace(model.shapes, keypoints=points))


def _beside_boxes(boxes: Annotations, scale: Floats | None) -> dict[str, Any]:
    shapes = (
        boxes.shapes.scaled(scale[boxes.image]) if boxes.is_normalised and scale is not None else boxes.shapes
    )
    origin = replace(boxes.origin, skips_invalid=boxes.options.skip_invalid)
    return {"shapes": shapes, "fields": boxes.fields, "origin": origin}


def _relabelled(boxes: Annotations, classes: np.ndarray, *, lowest: int) -> Annotations:
    moved = boxes.changed(label=classes[boxes.label])
    return moved.take(moved.label >= lowest) if moved.label.min(initial=0) < lowest else moved
