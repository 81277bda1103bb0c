"""Semantic segmentation: a class, or a probability, for every pixel."""

from __future__ import annotations

import secrets
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from metrics.core.arrays import Floats, Ints
from metrics.core.fields import Where
from metrics.messages import InputError, Message, Notice, Settings
from metrics.options import OPTIONS, Options
from metrics.options.typed_thresholds import typed_thresholds
from metrics.project.draft import Draft
from metrics.project.entry import SIDES, Entry
from metrics.project.grading import Grade, Grader, content_digest, only_model
from metrics.project.task import SavedView, Sides, Task, are_codes_of, require
from metrics.readers.detection.boxes.annotations import Image
from metrics.readers.detection.joining.image_links import link_images
from metrics.readers.files.file import File
from metrics.readers.files.sources import PICTURE_SUFFIXES, Upload
from metrics.readers.segmentation.colours import as_kept
from metrics.readers.segmentation.dropping import inputs_in
from metrics.readers.segmentation.formats import FORMATS
from metrics.readers.segmentation.joining import Input, Legend, join_masks
from metrics.readers.segmentation.masks import Masks
from metrics.readers.segmentation.pairing import Side, pixels_of
from metrics.readers.segmentation.reading import image_key, look_like_masks, read_masks
from metrics.segmentation.counts import IGNORED, NO_CLASS, PixelCounts, PixelData
from metrics.segmentation.metric_names import PIXEL_METRICS
from metrics.segmentation.result import SegmentationResult, Thresholds
from metrics.segmentation.scorer import scorer_of
from metrics.segmentation.scores import DEFAULT_THRESHOLD
from metrics.tasks.beside import merged_rows, read_beside


@dataclass(frozen=True, eq=False)
class Segmentations:
    data: PixelData
    truth: Legend
    legends: dict[str, Legend]
    valid: Side | None
    photo_files: Sequence[File]

    @property
    def models(self) -> dict[str, PixelCounts]:
        return self.data.models

    @property
    def notices(self) -> tuple[Notice, ...]:
        return self.data.notices

    @cached_property
    def secret(self) -> str:
        """Names it in caches and addresses."""
        return secrets.token_hex(16)

    def result(self, where: Where = (), threshold: float | None = DEFAULT_THRESHOLD) -> SegmentationResult:
        """The last few are kept, with their intervals."""
        return self._results(where, threshold)

    @cached_property
    def _results(self) -> Callable[[Where, float | None], SegmentationResult]:
        narrowed = lru_cache(4)(SegmentationResult(self.data, inputs=self).where)
        return lru_cache(8)(lambda where, threshold: narrowed(where).at(threshold))

    def digests_of(self, models: Iterable[str]) -> list[tuple[str, str]]:
        sides = (self.truth.side, *(self.legends[name].side for name in models), self.valid)
        return [(side.name, side.masks.sha256) for side in sides if side]

    def resized(self, models: Iterable[str]) -> bool:
        return any(self.legends[name].side.resizes for name in models)

    def photo(self, image: str) -> bytes | None:
        with suppress(InputError):
            return self.photos[image].read() if image in self.photos else None
        return None

    @cached_property
    def photos(self) -> dict[str, File]:
        images = [Image(name) for name in self.data.images]
        links = link_images(images, [Image(image_key(each.path)) for each in self.photo_files])
        pairs = zip(links.index.tolist(), self.photo_files, strict=True)
        return {self.data.images[at]: file for at, file in pairs if at >= 0}

    def pixels(self, model: str, image: str) -> tuple[Ints, Ints, Floats | None]:
        """Decoded again: each pixel's true class, or `IGNORED`; its predicted class; and its score."""
        legend = self.legends[model]
        truth, found, area = pixels_of(
            self.data.images.index(image), self.truth.side, legend.side, self.valid
        )
        actual = self.truth.read(truth)[0]
        return actual if area is None else np.where(area, actual, IGNORED), *legend.read(found)


class SegmentationGrader(Grader):
    """By mIoU, or by the object's Dice where the truth has two classes."""

    metrics = PIXEL_METRICS

    def __init__(self, draft: Draft[Any], options: Options, view: SavedView) -> None:
        super().__init__(draft, options, view)
        assert self.draft.truth
        which = self.draft.truth.options.get("score_images")
        if which == "detected":
            raise InputError(
                Message(
                    "With {option}, each student would be marked on other images.",
                    option=Settings("score_images"),
                ),
                Message("Leave it out."),
            )
        # All are marked on the same images, and a mask that is missing counts as wrong.
        self.draft = self.draft.changed([self.draft.truth], {"score_images": which or "all"})
        truth = self.draft.truth
        assert truth
        # Against itself, so that a question about the truth is the teacher's, and not each student's.
        own = {name: value for name, value in truth.options.items() if OPTIONS[name].whose != "truth"}
        own = Options(class_names=options.class_names).updated(own | {"class_offset": 0}).given
        twin = Entry(
            truth.name, "model", options=own, found={"": replace(truth.found[""])}, names={"": "truth"}
        )
        joined: Any = self.draft.join([twin])
        result = joined.result(options.where)
        if result.is_binary:
            self.draft = self.draft.replaced(
                truth,
                replace(
                    truth, options={"class_names": dict(enumerate(result.data.classes)), **truth.options}
                ),
            )
        self.measure, self.notices = options.metric or result.metric, truth.found[""].notices
        self._images = [Image(name) for name in joined.data.images]
        scorer_of(result.models[0], self.measure)

    def could_be_answer(self, file: File) -> bool:
        return True

    def without_strays(self, files: list[File]) -> list[File]:
        """Plots and screenshots are named after no image."""
        pictures = [each for each in files if each.suffix in (*PICTURE_SUFFIXES, ".npy")]
        folders: defaultdict[str, list[File]] = defaultdict(list)
        for each in pictures:
            folders[each.folder].append(each)
        strays = set()
        for own in folders.values():
            links = link_images(self._images, [Image(image_key(each.path)) for each in own])
            strays |= {each for each, at in zip(own, links.index.tolist(), strict=True) if at < 0}
        # Where nothing is left, or names repeat and cannot be linked, the reader has the better message.
        is_clear = len(pictures) - len(strays) >= len(self._images)
        return [each for each in files if each not in strays] if is_clear else files

    def grade(self, source: Any, repair: Mapping[str, Any]) -> Grade:
        if repair.keys() - Options(**repair).of_models().keys():
            raise InputError(Message("The truth is read one way for all."), Message("Leave it out."))
        joined = self.joined(source, repair)
        only_model(joined.models)
        result = SegmentationResult(joined.data).where(self.options.where)
        (model,) = result.models
        overall = result.estimates(model.name, self.measure).overall
        summary, counts = model.summary(), model.counts
        numbers = {
            key: summary[key] for key in result.metrics if key != self.measure and key != "mean_accuracy"
        }
        # Equal counts in every image, at its boundaries too, are equal masks for any practical purpose.
        cells = np.column_stack([counts.image, counts.truth, model.predicted])
        order = np.lexsort(cells.T)
        content = content_digest(np.column_stack([cells, counts.pixels, counts.at_edges])[order])
        notices = tuple(each for each in joined.notices if each not in self.notices)
        by_class = model.per_class.query("pixels > 0")[["name", "iou", "dice", "precision", "recall"]]
        covers = np.flatnonzero(joined.legends[model.name].side.index >= 0)
        return Grade(summary[self.measure], numbers, content, overall, notices, by_class, covers=covers)


def _thresholds(texts: Sequence[str], data: PixelData) -> Thresholds:
    """From the option's `0.4`, `best` and `MODEL=VALUE`."""
    given = typed_thresholds(texts, DEFAULT_THRESHOLD, data.models)
    if len(given) == 1:
        return given[""]
    return {
        name: SegmentationResult(data, given.get(name, given[""]))[name].threshold for name in data.models
    }


def _evaluate(joined: Segmentations, options: Options, view: SavedView) -> SegmentationResult:
    result = SegmentationResult(joined.data, inputs=joined).where(options.where)
    return result.at(_thresholds(options.threshold, result.data))


def _read(entry: Entry, source: Any, options: Options, choices: dict[str, Sequence[str]]) -> dict[str, Any]:
    if entry.role not in (*SIDES, "valid"):
        return {"": read_beside(entry.role, source)}
    return {"": read_masks(source, entry.name, options, is_truth=entry.role != "model")}


def _with_names_opened(options: Mapping[str, Any]) -> dict[str, Any]:
    lists = (name for name in ("class_names", "truth_class_names") if options.get(name) is not None)
    return {**options, **{name: as_kept(options[name], options.get("encoding")) for name in lists}}


def _take(draft: Draft[Any], uploads: Sequence[Upload], role: str) -> Draft[Any]:
    for own_role, name, files in inputs_in(uploads, role):
        if own_role != "class_names":
            draft = draft.added(Entry(name, own_role, tuple(files)))
        elif owners := [each for each in draft.entries if each.role == role][-1:]:
            draft = draft.changed(owners, {"class_names": files[0]})
        else:
            draft = draft.added(Entry(name, role, tuple(files)))
    return draft


def _join(sides: Sides) -> Segmentations:
    def given(entry: Entry) -> Input:
        return Input(entry.name, entry.found[""], Options(**entry.options))

    assert sides.truth
    models = {name: given(entry) for entry in sides.models for name in entry.models}
    valid = [given(each) for each in sides.others if each.role == "valid"]
    joined = join_masks(
        given(sides.truth),
        models,
        valid[-1] if valid else None,
        merged_rows(sides.others, "metadata"),
        sides.shared.get("group_by"),
    )
    _ = joined.data.groups  # It refuses an unknown field.
    photos = [photo for each in sides.others if each.role == "images" for photo in each.found[""]]
    beside = [photo for photo in sides.truth.found[""].photos if photo.size]
    return Segmentations(*joined, photos or beside)


def _needless(entry: Entry) -> list[str]:
    has_outlines = any(each.outlines for each in entry.found.values() if isinstance(each, Masks))
    of_the_project = ("images", "metadata", "valid") * (entry.role != "truth")
    return ["group_by", *of_the_project, *("mask_values", "ignore") * has_outlines]


def _check(saved: Masks | Segmentations) -> None:
    if isinstance(saved, Masks):
        require(saved.outlines or len(saved.files) == len(saved.names))
        if outlines := saved.outlines:
            require(
                are_codes_of(outlines.image, len(saved.names))
                and outlines.sizes.shape == (len(saved.names), 2)
            )
            require(are_codes_of(outlines.label, len(outlines.label_ids)))
            require(len(outlines.shapes) == len(outlines.image) == len(outlines.label))
        return
    data = saved.data
    require(data.images and data.classes and [*data.models] == [*saved.legends])
    require(all(len(column) == len(data.images) for column in data.image_fields.values()))
    for legend in (saved.truth, *saved.legends.values()):
        require(
            legend.side.index.shape == (len(data.images),) and legend.values.shape == legend.classes.shape
        )
        require(are_codes_of(legend.side.index, len(legend.side.masks.names), -1))
        require(are_codes_of(legend.classes, len(data.classes), IGNORED))
    for each in data.models.values():
        require(are_codes_of(each.image, len(data.images)) and are_codes_of(each.truth, len(data.classes)))
        require(
            are_codes_of(each.predicted, len(data.classes), NO_CLASS)
            and NO_CLASS <= each.below < len(data.classes)
        )
        require(
            {column.shape for column in (each.truth, each.predicted, each.score, each.pixels, each.at_edges)}
            == {each.image.shape}
        )


TASK = Task(
    key="segmentation",
    formats=FORMATS,
    roles={
        **dict.fromkeys(("truth", "model", "valid"), Masks),
        "images": Sequence[File],
        "metadata": OPTIONS["metadata"].kind.holds,
    },
    joined=Segmentations,
    unnamed="model",
    read=_read,
    join=_join,
    evaluate=_evaluate,
    grader=SegmentationGrader,
    check=_check,
    file_is_input=False,
    take=_take,
    looks_own=lambda entry: bool(entry.found[""].outlines) or look_like_masks(entry.found[""].files),
    opened=_with_names_opened,
    needless=_needless,
    photos=lambda joined: joined.photos.values(),
)
