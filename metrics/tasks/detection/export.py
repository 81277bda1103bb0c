"""A project's truth with the accepted fixes: in its own files, or converted to another format."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath

import numpy as np

from metrics.core.zips import zipped
from metrics.detection.audit.corrections import Fix, corrected, fixes_of, rows_after
from metrics.detection.audit.decisions import Decision
from metrics.detection.audit.features import NONE
from metrics.detection.dataset import ALL_CLASSES, Dataset
from metrics.messages import InputError, Message, examples
from metrics.project.entry import Entry
from metrics.readers.detection.boxes.image_paths import is_photo_name, stem_key
from metrics.readers.detection.joining.sizes import find_photos, find_sizes
from metrics.readers.files.file import File
from metrics.tasks.detection.project import Project, assemble
from metrics.writers import WRITERS, ExportFormat
from metrics.writers.labels import IGNORED_REGION, Truth, lacks_sizes
from metrics.writers.originals import EDITORS, label_studio
from metrics.writers.originals.changes import Change, Originals
from metrics.writers.yolo import line_kind

ORIGINAL = "original"
_QUICK_BYTES = 1 << 21
_CONVERT = Message("Convert it to another format.")


@dataclass(frozen=True, eq=False)
class Export:
    project: Project
    decisions: Sequence[Decision]
    entry: Entry | None
    """The truth's input, which holds its files."""

    def settle(self, format: str | None, path: str | os.PathLike[str] | None = None) -> str:
        """`ORIGINAL` or a key of `WRITERS`.

        The truth's own format gives its own files, where they are of the kind that is asked for: a file
        named .json is COCO unless another format is named, and so is any that the own files do not fit.
        """
        if format not in (None, ORIGINAL, *WRITERS):
            raise InputError(
                Message("“{value}” is not a format that can be written.", value=format),
                Message("Choose one of: {names}.", names=", ".join([ORIGINAL, *WRITERS])),
            )
        if format == ORIGINAL or (format is None and path is None):
            return ORIGINAL
        suffix = PurePath(path or "").suffix.lower()
        if format is None and suffix != ".json" and not self.obstacle and suffix == self.suffix:
            return ORIGINAL
        format = format or "coco"
        is_own = format == self.own_format and not self.obstacle and self.suffix == WRITERS[format].suffix
        return ORIGINAL if is_own else format

    def write(self, format: str) -> bytes:
        if format != ORIGINAL:
            return self.writer(format).write(self.truth)
        if self.obstacle:
            raise self.obstacle
        files = self._edited()
        return zipped(files) if self.suffix == ".zip" else next(iter(files.values()))

    def writer(self, format: str) -> ExportFormat:
        """Raises the reason why this truth cannot be converted to it."""
        self.truth.check_sizes(as_fractions=WRITERS[format].in_fractions)
        return WRITERS[format]

    def losses(self, format: str) -> list[Message]:
        """What a format cannot hold of this truth."""
        if format == ORIGINAL:
            return []
        return list(dict.fromkeys([*self.writer(format).losses(self.truth), *self._shared_losses(format)]))

    def warnings(self, format: str) -> list[Message]:
        """Before a conversion: that it is one, why or how else, and what it loses."""
        if format == ORIGINAL:
            return []
        title = self.writer(format).title
        if self.obstacle:
            first = Message(
                "The truth is converted to {format}. {why}", format=title, why=self.obstacle.problem
            )
        else:
            first = Message(
                "The truth is converted to {format}. To keep its own files, write a {suffix} file in "
                "the format “original”.",
                format=title,
                suffix=self.suffix,
            )
        return [first, *self.losses(format)]

    @property
    def own_format(self) -> str:
        key = self.project.truth.origin.format
        return "yolo" if key.startswith("yolo-") and key[5:] in ("segment", "obb", "pose") else key

    @cached_property
    def obstacle(self) -> InputError | None:
        """Why the fixes cannot be applied to the truth's own files."""
        try:
            self._check()
        except InputError as error:
            return error
        return None

    def tried(self) -> InputError | None:
        """The obstacle, or what stops the edit itself, for a download that cannot say why it failed."""
        if self.obstacle is None and sum(each.size for each in self._files.values()) <= _QUICK_BYTES:
            try:
                self._edited()
            except InputError as error:
                return error
        return self.obstacle

    @property
    def suffix(self) -> str:
        """Of the own files: a lone one's, or that of a zip. A YOLO truth may need a new file."""
        (first, *rest), name = self._files.values(), self.entry.name.lower() if self.entry else ""
        is_lone = not rest and name.removesuffix(".gz").endswith(first.suffix) and self.own_format != "yolo"
        return first.suffix if is_lone else ".zip"

    @cached_property
    def truth(self) -> Truth:
        """Corrected, and with its own classes: a merge of classes is for scoring."""
        splits = [max(image.splits, key=len, default="") for image in self._unmerged.images]
        return Truth(corrected(self._dataset, self._fixes), self._names, splits)

    @cached_property
    def _unmerged(self) -> Project:
        project = self.project
        if project.options.class_map or project.options.similar_classes == "merge":
            with suppress(InputError):  # The models may not fit the truth without the merge.
                options = project.options.updated({"class_map": None, "similar_classes": "apart"})
                return assemble(project.truth, project.detections, options, project.photo_files)
        return project

    @cached_property
    def _photos(self) -> dict[int, File]:
        return find_photos(self._unmerged.images, self.project.photo_files or self.project.truth.photos)

    @cached_property
    def _dataset(self) -> Dataset:
        dataset = next(iter(self._unmerged.models.values()))
        sizes = find_sizes(self._unmerged.images, [], {at: f for at, f in self._photos.items() if f.size})
        return replace(
            dataset, image_sizes=np.where(np.isnan(dataset.image_sizes), sizes, dataset.image_sizes)
        )

    @cached_property
    def _fixes(self) -> list[Fix]:
        """A class that was only renamed gets its own name back."""
        renamed, names = self.project.options.class_map, self._dataset.classes[: self._dataset.truth_classes]
        new = [renamed.get(name, name) for name in names]
        own = {each: name for name, each in zip(names, new, strict=True) if each and new.count(each) == 1}
        return fixes_of(self._dataset, self.decisions, renamed if self._is_merged else own)

    @property
    def _is_merged(self) -> bool:
        return bool(self._unmerged.options.class_map)

    @cached_property
    def _names(self) -> list[str]:
        return [name or f"{title}.jpg" for name, title in zip(self._known_names, self._titles, strict=True)]

    @cached_property
    def _titles(self) -> list[str]:
        return [f"/{each}".replace("/labels/", "/images/")[1:] for each in self._dataset.images]

    @cached_property
    def _known_names(self) -> list[str | None]:
        """Each photo's file name. A label file gives only the part before the suffix, and not its folder."""
        seen = (image.title for side in self.project.detections.values() for image in side.images)
        by_stem = {stem_key(name): name for name in seen if is_photo_name(name)}
        is_one_list = len(self.project.truth.origin.files) <= 1 and self.own_format not in (
            "yolo",
            "voc",
            "dota",
        )
        names: list[str | None] = []
        for at, (image, title) in enumerate(zip(self._unmerged.images, self._titles, strict=True)):
            photo = self._photos[at].path if at in self._photos else None
            others = (image.title, photo, image.alias, by_stem.get(stem_key(title)))
            suffix = next((PurePath(each).suffix for each in others if each and is_photo_name(each)), None)
            if is_one_list and is_photo_name(image.title) and not re.match(r"/|.*:", image.title):
                names.append(image.title)
            else:
                names.append(title if is_photo_name(title) else suffix and title + suffix)
        return names

    def _shared_losses(self, format: str) -> Iterator[Message]:
        if (count := len(self.project.truth.images) - len(self.truth.names)) > 0:
            yield Message(
                "{count:,} image that is not scored is left out.",
                "{count:,} images that are not scored are left out.",
                count=count,
            )
        if format != "yolo" and ALL_CLASSES in self.truth.classes:
            yield Message("Ignored regions become crowds of the class {name}.", name=IGNORED_REGION)
        objects = self.truth.dataset.objects
        keeps_masks = format != "coco" and (format != "yolo" or line_kind(self.truth) == "polygon")
        if keeps_masks and objects.format == "coco" and objects.shapes.masks is not None:
            yield Message("A label with a mask loses its own box, and so any fix to that box alone.")
        if format != "yolo" and None in self._known_names:
            yield Message("Photos whose file names are unknown are taken to end in .jpg.")

    @cached_property
    def _files(self) -> dict[str, File]:
        return (
            {file.path: file for file in self.entry.opened().files} if self.entry and self.entry.files else {}
        )

    def _check(self) -> None:
        if self.own_format not in EDITORS:
            names = ", ".join(each.title for each in EDITORS.values())
            raise InputError(
                Message("Fixes can be applied only to the files of {names}.", names=names), _CONVERT
            )
        if not self._files:
            raise InputError(
                Message(
                    "The truth's own files are missing: it comes from a version 1 project or from memory."
                ),
                Message(
                    "Add the truth's files again, which keeps the decisions, or convert it to another format."
                ),
            )
        known = self._dataset.classes[: self._dataset.truth_classes]
        if unknown := sorted({fix.label for fix in self._fixes if fix.label is not None} - set(known)):
            raise InputError(
                Message(
                    "Some fixes give a class that the truth's files lack: {names}.", names=examples(unknown)
                ),
                Message("Decide on those again without the merge of classes, or convert the truth."),
            )
        if self._is_merged and self._fixes:
            raise InputError(Message("The models fit the truth only with its classes merged."), _CONVERT)
        if self.own_format == "label-studio":
            file = self._files[self._originals().label_paths[0]]
            label_studio.check(file.text(), file.name)
        in_fractions = self.project.truth.is_normalised or EDITORS[self.own_format].in_fractions
        is_scaled = self._dataset.in_pixels and in_fractions
        placed = sorted({fix.image for fix in self._fixes if fix.box and is_scaled})
        if unsized := [self._dataset.images[at] for at in placed if not self.truth.size(at)]:
            raise lacks_sizes(unsized)

    def _originals(self) -> Originals:
        assert self.entry
        read, after = self.project.truth, self.truth
        if read.is_normalised and after.dataset.in_pixels and not EDITORS[self.own_format].in_fractions:
            after = replace(after, dataset=_in_fractions(after.dataset))
        reading, images = self._unmerged.summary.truth.reading, self._unmerged.images
        return Originals(self._files, self.entry.digests, read, reading, images, self._dataset.objects, after)

    def _edited(self) -> dict[str, bytes]:
        originals, before = self._originals(), replace(self.truth, dataset=self._dataset)
        changes = [
            Change(
                record,
                fix.image,
                None if fix.row == NONE else before.label(fix.row),
                None if fix.removes else originals.after.label(row),
                is_moved=fix.box is not None,
                is_reshaped=fix.shape is not None,
            )
            for fix, row in zip(
                self._fixes, rows_after(len(before.dataset.objects), self._fixes), strict=True
            )
            for record in ([None] if fix.row == NONE else originals.records(fix.row))
        ]
        EDITORS[self.own_format].apply(originals, changes)
        return originals.written()


def _in_fractions(dataset: Dataset) -> Dataset:
    objects = dataset.objects
    factors = 1 / dataset.image_sizes[objects.image]
    scaled = {"corners": objects.corners * np.tile(factors, 2), "area": objects.area * factors.prod(axis=1)}
    return replace(
        dataset, objects=replace(objects, **scaled, shapes=objects.shapes.scaled(factors)), in_pixels=False
    )
