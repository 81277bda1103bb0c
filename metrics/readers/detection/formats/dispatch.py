"""From a source to the reader of its format."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import numpy as np

from metrics.messages import InputError, Message, Notice, examples
from metrics.readers.detection.parts.annotations import Annotations, concatenate
from metrics.readers.detection.parts import arrays
from metrics.readers.detection import surroundings as exports
from metrics.readers.detection.formats import coco, text_files
from metrics.readers.detection.formats.cvat import read_cvat
from metrics.readers.detection.formats.kinds import Contents, Kind, sort_files
from metrics.readers.detection.formats.label_studio import read_label_studio
from metrics.readers.detection.formats.labelme import read_labelme
from metrics.readers.detection.parts.values import LARGEST_NUMBER, Rejects
from metrics.readers.detection.formats.voc import read_voc
from metrics.readers.detection.parts.image_paths import folders, stem_key
from metrics.readers.detection.joining.splits import split_of
from metrics.readers.detection.parts.options import ReadingOptions
from metrics.readers.files import limits
from metrics.readers.files.json_text import load_json
from metrics.readers.files.sources import File, Source, Upload, open_source
from metrics.readers.files.text import as_utf8, decode

_TRUTH_FIRST = (Kind.COCO, Kind.VOC, Kind.CVAT, Kind.LABELME, Kind.LABEL_STUDIO)
_EITHER = (Kind.PER_IMAGE, Kind.TABLE, Kind.ARRAYS)
_DETECTIONS_FIRST = (Kind.RESULTS, Kind.DEVKIT)
Models = dict[str, Annotations]


def read_box_sets(source: Any, options: ReadingOptions, *, is_truth: bool) -> Models:
    reader = _Reader(options, is_truth)
    found = reader.in_memory(source)
    if found is None:
        found = reader.source(open_source(source))
    found = {name: reader.checked(boxes) for name, boxes in found.items()}
    return {name: boxes.noting(*reader.rejects.notices) for name, boxes in found.items()}


class _Reader:
    def __init__(self, options: ReadingOptions, is_truth: bool) -> None:
        self.options, self.is_truth = options, is_truth
        self.rejects = Rejects(skip=options.skip_invalid)

    def in_memory(self, value: Any) -> Models | None:
        """None where the value is a file, or several."""
        name = "the truth" if self.is_truth else "the detections"
        if hasattr(value, "columns") and hasattr(value, "iloc"):
            return self._table(value)
        value = arrays.without_batches(value)
        entries = list(value.values()) if isinstance(value, Mapping) else value
        if not isinstance(entries, list | tuple):
            return None
        if not isinstance(value, Mapping) and entries and not isinstance(entries[0], Mapping):
            return None
        if entries and arrays.is_image_entry(entries[0]):
            return {"": arrays.read_arrays(name, value, self.rejects)}
        try:
            data = msgspec.json.encode(value, enc_hook=lambda each: each.tolist())
        except (AttributeError, TypeError, ValueError, RecursionError):
            raise _unknown(name) from None
        return self.source(open_source(Upload(name, data)))

    def source(self, source: Source) -> Models:
        if not self.is_truth and len(source.files) == 1 and _is_blank_text(source.files[0]):
            source = open_source(Upload(source.name, b"[]"))
        contents = sort_files(source.files)
        tables = contents.files[Kind.TABLE]
        order = (*_TRUTH_FIRST, *_EITHER, *_DETECTIONS_FIRST)
        if not self.is_truth:
            order = (*_DETECTIONS_FIRST, *_EITHER, *_TRUTH_FIRST)
        if len(source.files) > 1 and tables:
            contents.files[Kind.TABLE] = exports.box_tables(tables, self.options, is_truth=self.is_truth)
        kinds = [kind for kind in order if contents.files[kind]]
        if not kinds and (tables or contents.damaged):
            if contents.damaged:
                raise contents.damaged[0][1]
            kinds, contents.files[Kind.TABLE] = [Kind.TABLE], tables[:1]
        if not kinds:
            raise _unknown(source.name) if any(file.size for file in source.files) else _empty(source.name)
        files = contents.files[kinds[0]]
        self._check_damaged(contents, files)
        found = self._read(kinds[0], source.name, files)
        notices = _unread_notices(source, contents, kinds, [t for t in tables if t not in files])
        return {
            name: exports.with_surroundings(
                boxes, source, contents, tables, self.options, self.is_truth
            ).noting(*notices)
            for name, boxes in found.items()
        }

    def checked(self, boxes: Annotations) -> Annotations:
        """The last guard, whatever the format: every number is finite and of a sane size."""
        limits.check_rows(len(boxes.image), boxes.name)
        numbers = boxes.numbers
        is_sane = numbers.min(initial=0) > -LARGEST_NUMBER and numbers.max(initial=0) < LARGEST_NUMBER
        if not is_sane:
            problem = Message("The box has a number that is not finite, or is absurdly large.")
            boxes = self.rejects.without(boxes, ~np.all(np.abs(numbers) < LARGEST_NUMBER, axis=1), problem)
        if boxes.score is not None and not self.is_truth:
            problem = Message("It has no finite score, and other detections have one.")
            boxes = self.rejects.without(boxes, ~np.isfinite(boxes.score) & (boxes.label >= 0), problem)
        return boxes.changed(options=self.options)

    def _check_damaged(self, contents: Contents, files: Sequence[File]) -> None:
        """A damaged file among its like is an image or a split that would go missing."""
        suffixes = {file.suffix for file in files}
        for file, error in contents.damaged:
            if file.suffix in suffixes:
                self.rejects.add(error)

    def _read(self, kind: Kind, name: str, files: Sequence[File]) -> Models:
        if kind is Kind.VOC:
            return {"": read_voc(name, files, self.rejects)}
        if kind is Kind.LABELME:
            return {"": read_labelme(name, files, self.rejects)}
        if kind is Kind.PER_IMAGE:
            return {"": text_files.read_per_image(name, files, self.rejects, is_truth=self.is_truth)}
        if kind is Kind.DEVKIT:
            by_folder = defaultdict(list)
            for file in files:
                by_folder[file.folder].append(file)
            if len(by_folder) == 1 or self.is_truth:
                return {"": text_files.read_devkit(name, files, self.rejects)}
            return {
                at: text_files.read_devkit(f"{name}/{at}", each, self.rejects)
                for at, each in by_folder.items()
            }
        parts = [(file, self._read_whole(kind, file)) for file in files]
        return parts[0][1] if len(parts) == 1 else self._combined(name, parts)

    def _read_whole(self, kind: Kind, file: File) -> Models:
        if kind is Kind.TABLE:
            return self._table(file)
        if kind is Kind.COCO:
            return {"": coco.read_document(file, self.rejects, is_truth=self.is_truth)}
        if kind is Kind.RESULTS:
            return {"": coco.read_results(file, self.rejects)}
        if kind is Kind.CVAT:
            return {"": read_cvat(file, self.rejects)}
        if kind is Kind.LABEL_STUDIO:
            return {"": read_label_studio(file, self.rejects, is_truth=self.is_truth)}
        entries = load_json(as_utf8(file.read(), file.name), file.name)
        return {"": arrays.read_arrays(file.name, entries, self.rejects)}

    def _table(self, source: Any) -> Models:
        from metrics.readers.detection.parts.table_boxes import read_box_table
        from metrics.readers.detection.parts.table_columns import box_sheet
        from metrics.readers.tables.table import read_table

        table = read_table(source, box_sheet(self.options, is_truth=self.is_truth))
        return read_box_table(table, self.options.columns, self.rejects, is_truth=self.is_truth)

    def _combined(self, name: str, parts: list[tuple[File, Models]]) -> Models:
        """Files about different images are parts of one whole. Detections of the same images are models."""
        flat = [(file, inner, boxes) for file, models in parts for inner, boxes in models.items()]
        if self.is_truth:
            flat = [(file, inner, exports.placed_in(boxes, file)) for file, inner, boxes in flat]
        seen: dict[Any, File] = {}
        for file, _, boxes in flat:
            keys = {(stem_key(each.title), folders(each.title), each.splits) for each in boxes.images}
            if rival := next((seen[key] for key in keys if key in seen), None):
                if self.is_truth:
                    raise InputError(
                        Message(
                            "{first} and {second} describe the same images.",
                            first=rival.path,
                            second=file.path,
                        ),
                        Message("Give the file itself."),
                        file=name,
                    )
                titles = exports.distinct_titles([file for file, _, _ in flat])
                return {f"{t}: {i}" if i else t: boxes for t, (_, i, boxes) in zip(titles, flat, strict=True)}
            seen |= dict.fromkeys(keys, file)
        return {"": concatenate([boxes for _, _, boxes in flat], name)}


def _is_blank_text(file: File) -> bool:
    return (
        file.suffix not in (".json", ".xml")
        and file.size < 100
        and not decode(file.read(), file.name).strip()
    )


def _unread_notices(
    source: Source, contents: Contents, kinds: list[Kind], tables: list[File]
) -> list[Notice]:
    read = contents.files[kinds[0]]
    beside = {(file.folder, file.suffix) for file in read}
    lists = [file for file in contents.files[Kind.IMAGE_LIST] if not split_of(file.stem)]
    strays = [*contents.files[Kind.OTHER], *tables, *lists]
    unread = [file for kind in kinds[1:] for file in contents.files[kind]]
    unread = list(
        dict.fromkeys([*unread, *(file for file in strays if (file.folder, file.suffix) in beside)])
    )
    notice = Notice(
        "files_unread",
        "{file}: files of another kind are not read ({count:,}): {names}. To read those, give them alone.",
        file=source.name,
        count=len(unread),
        names=examples((file.path for file in unread), 3),
    )
    return [notice] if unread else []


def _unknown(name: str) -> InputError:
    return InputError(
        Message("It holds no boxes in a format that is known."),
        Message(
            "Give COCO JSON, a table, YOLO, VOC, CVAT, LabelMe, Label Studio or KITTI files, or a text file "
            "for each image."
        ),
        file=name,
    )


def _empty(name: str) -> InputError:
    return InputError(
        Message("It is empty, or holds only photos."),
        Message("Give the files that hold the boxes."),
        file=name,
    )
