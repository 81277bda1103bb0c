"""One side, from whatever holds it, by way of the format that claims it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

import msgspec
import numpy as np

from metrics.core.arrays import as_written, is_data_frame, narrow_float
from metrics.messages import InputError, Message, NeedsChoice, Notice, examples
from metrics.options import Options
from metrics.readers.detection.arrays.array_entry import is_image_entry
from metrics.readers.detection.arrays.arrays import read_arrays, without_batches
from metrics.readers.detection.arrays.library_objects import unwrapped
from metrics.readers.detection.boxes.annotations import Annotations, Image
from metrics.readers.detection.boxes.class_lists import with_one_spelling
from metrics.readers.detection.boxes.image_paths import is_photo_name, split_of
from metrics.readers.detection.boxes.request import BoxFormat, Models, Request
from metrics.readers.detection.boxes.values import LARGEST_NUMBER
from metrics.readers.detection.causes import likely_cause
from metrics.readers.detection.formats import FORMATS, coco, yolo
from metrics.readers.detection.lines.text_rows import first_rows, is_box_row
from metrics.readers.detection.records.per_image import first_record, has_only_empty_lists
from metrics.readers.detection.surroundings import Surroundings, is_image_list
from metrics.readers.detection.tables.table_columns import box_wish, unknown_columns
from metrics.readers.files import limits
from metrics.readers.files.sources import VIDEO_FORMATS, Source, Upload, open_source, run_the_model_first
from metrics.readers.parsed import ParsedFile, parse_files
from metrics.readers.recognise import Claim, Files, claims_on, each_file, recognise, unknown_format
from metrics.readers.tables.roles import find_column
from metrics.readers.tables.sheet_choice import TableWish


def read_models(source: Any, options: Options, *, is_truth: bool = False) -> Models:
    """The truth, or every model in the source. The truth's options come under their plain names."""
    request = Request("the truth" if is_truth else "the detections", options, is_truth)
    source = unwrapped(source)
    with limits.within_memory(None):
        found = _read_value(source, request) or _read_records(source, request)
        found = found or _read_source(open_source(source, options.encoding), request)
        found = {name: _checked(boxes, request) for name, boxes in found.items()}
    left = sum(len(boxes.image) for boxes in found.values())
    skipped = request.rejects.settle(skip=options.skip_invalid, left=left)
    return {name: boxes.noting(*skipped) for name, boxes in found.items()}


def claimed_formats(upload: Upload) -> list[BoxFormat]:
    """The formats that claim a model's file, which is not read any further."""
    request = Request(upload.name, Options(), False)
    with suppress(InputError):
        files = parse_files(open_source(upload).files, box_wish(request.options, is_truth=False))
        return [claim.format for claim in claims_on(FORMATS, files, request)]
    return []


def _read_value(value: Any, request: Request) -> Models | None:
    """A DataFrame or arrays. None for anything else."""
    if is_data_frame(value):
        from metrics.readers.detection.tables.box_tables import with_boxes_spread
        from metrics.readers.detection.tables.table_boxes import read_box_table
        from metrics.readers.tables.reading import read_table

        found = read_box_table(with_boxes_spread(read_table(value)), request)
        return {name: boxes.traced(format="table") for name, boxes in found.items()}
    value = without_batches(value)
    values = list(value.values()) if isinstance(value, Mapping) else value
    if isinstance(values, list | tuple) and values and is_image_entry(values[0]):
        return {"": read_arrays(request.name, value, request).traced(format="arrays")}
    return None


def _read_records(value: Any, request: Request) -> Models | None:
    """Dictionaries and lists, read as the JSON that they would be saved as. None for anything else."""
    is_list = isinstance(value, list | tuple) and all(isinstance(each, Mapping) for each in value[:1])
    if not (is_list or isinstance(value, Mapping)):
        return None
    precisions = set()

    def as_plain(array: Any) -> Any:
        precisions.add(narrow_float(getattr(array, "dtype", None)))
        return array.tolist()

    try:
        data = msgspec.json.encode(value, enc_hook=as_plain)
    except (AttributeError, TypeError, ValueError, RecursionError):
        raise unknown_format(FORMATS, [], request.name, request.option("format")) from None
    found = _read_source(open_source(Upload(request.name, data)), request)
    for precision in sorted(filter(None, precisions)):
        found = {name: _with_scores_as_written(boxes, precision) for name, boxes in found.items()}
    return found


def _with_scores_as_written(boxes: Annotations, precision: str) -> Annotations:
    """JSON has only doubles, in which a float32's 0.7 is 0.699999988 and misses a threshold of 0.7."""
    if boxes.score is None:
        return boxes
    with np.errstate(over="ignore"):
        narrow = boxes.score.astype(precision)
    return boxes.changed(score=np.where(narrow == boxes.score, as_written(narrow), boxes.score))


def _read_source(source: Source, request: Request) -> Models:
    if not source.files and source.photos and all(each.suffix in VIDEO_FORMATS for each in source.photos):
        raise run_the_model_first(Message("It is a video, and holds no results."), source.photos[0].name)
    around = Surroundings.of(source, request.options)
    request.name, request.files, request.data_yaml = source.name, source.files, around.data_yaml
    wish = box_wish(request.options, is_truth=request.is_truth)
    files = [file for file in parse_files(source.files, wish) if file.file not in around.names_files]
    claim = _claim_with_boxless_files(files, request)
    read = claim.files
    taken, suffixes = set(read), {file.file.suffix for file in read}
    others = [file for file in files if file not in taken]
    rivals = set(claim.passed_over)  # Another format may still be chosen for them.
    for file in others:
        file.file.is_used = file in rivals
        # A damaged file among its like is an image or a split that would go missing.
        if file.error and file.file.suffix in suffixes:
            if isinstance(file.error, NeedsChoice):
                raise file.error
            request.rejects.add(file.error)
    try:
        found = claim.format.read(read, request)
    except InputError as error:
        error.file = error.file or source.name  # A limit on the whole knows no file.
        raise
    found = {name: around.around(boxes, others, request) for name, boxes in found.items()}
    notices = [*source.notices, *_unread_notices(source.name, read, others, claim.passed_over)]
    digest = source.digest
    return {
        name: boxes.traced(format=claim.format.key, source=source.name, sha256=digest).changed(
            notices=tuple(dict.fromkeys([*boxes.notices, *notices]))
        )
        for name, boxes in found.items()
    }


def _claim_with_boxless_files(files: Files, request: Request) -> Claim[Request, Models]:
    """The source's format and its files, with those that cannot show a format because they have no boxes."""
    json_files = [file for file in files if not file.is_alone and file.syntax == "json"]
    keys = {file: frozenset(first_record(file)) for file in each_file(first_record)(json_files, None)}
    keys_with_boxes = {keys[file] for file in keys if not has_only_empty_lists(file)}
    claim = recognise(
        FORMATS,
        [file for file in files if not (keys.get(file) in keys_with_boxes and has_only_empty_lists(file))],
        request,
        name=request.name,
        option=request.option("format"),
        chosen=request.options.format,
        is_truth=request.is_truth,
    ) or _only_empty(files, request)
    claimed_keys, claimed = {keys.get(file) for file in claim.files}, {*claim.files, *claim.passed_over}
    boxless = [file for file in keys if keys[file] in claimed_keys and file not in claimed]
    # A format with a file for each class knows its empty files by their names, and has claimed them.
    if claim.format.empty_file == "no boxes" and claim.format.unit != "class":
        suffixes = {file.file.suffix for file in claim.files}
        folders = {file.file.folder for file in claim.files}
        empty = [file for file in files if file.syntax == "empty" and file.file.suffix in suffixes]
        boxless += [
            each for each in empty if each.file.folder in folders or "/labels/" in f"/{each.file.path}"
        ]
    return replace(
        claim, files=sorted(dict.fromkeys([*claim.files, *boxless]), key=lambda file: file.file.path)
    )


def _only_empty(files: Files, request: Request) -> Claim[Request, Models]:
    """Empty label files are images without objects, and a lone empty file is a model that found nothing."""
    empty = [file for file in files if file.syntax == "empty"]
    labels = [file for file in empty if file.file.suffix == ".txt"]
    rest = [file for file in files if file.syntax != "empty" and (file.error or file.syntax != "other")]
    if empty and all(map(is_image_list, rest)):
        is_blank_json = empty[0].file.suffix in (".json", ".xml") and not empty[0].data.strip()
        if not (request.is_truth or is_blank_json) and (len(empty) == 1 or not labels):
            nothing = ParsedFile(open_source(Upload(request.name, b"[]")).only_file(), TableWish())
            nothing.syntax = "json"
            return Claim(coco.RESULTS, [nothing])
        if labels:
            return Claim(yolo.FORMAT, labels)
    if not rest:
        problem = Message("It is empty, or holds only photos.")
        raise InputError(problem, Message("Give the files that hold the boxes."), file=request.name)
    raise _unknown(rest, request)


def _unknown(files: Files, request: Request) -> InputError:
    """A table whose columns are not understood gets the column picker."""
    first = files[0]
    if first.is_alone and first.file.suffix in (".yaml", ".yml"):
        problem = Message("It names a data set, and holds no boxes itself.")
        return InputError(
            problem, Message("Give it together with the labels, in a folder or a zip."), file=first.name
        )
    if first.error is None and first.syntax in ("table", "json", "text"):
        with suppress(InputError):
            if cause := likely_cause(files):
                return cause
            table = first.table
            is_wide = len(table.columns) > 4 or bool(find_column(table.columns, ("bbox", "box")))
            has_rows = len(table) > 1 or first.syntax != "json" or isinstance(first.sample, list)
            is_named = table.has_header or any(is_photo_name(table.cell(each, 0)) for each in table.columns)
            if first.syntax == "table" or (is_wide and has_rows and is_named):
                return unknown_columns(table, is_truth=request.is_truth)
    return unknown_format(FORMATS, files, request.name, request.option("format"))


def _unread_notices(name: str, read: Files, others: Files, passed_over: Files) -> Iterator[Notice]:
    beside = {(file.file.folder, file.file.suffix) for file in read}
    stems = {file.file.stem for file in read}
    strays = [
        file
        for file in others
        if file.syntax != "empty"
        and file.error is None
        and not (is_image_list(file) and split_of(file.file.stem))
        and (
            (file.file.folder, file.file.suffix) in beside
            or (
                file.syntax == "text"
                and file.file.stem not in stems
                and any(map(is_box_row, first_rows(file)))
            )
        )
    ]
    if unread := list(dict.fromkeys([*passed_over, *strays])):
        yield Notice(
            "files_unread",
            "{file}: {count:,} file of another kind is not read: {names}. To read it, give it alone.",
            "{file}: {count:,} files of another kind are not read: {names}. To read those, give them alone.",
            file=name,
            count=len(unread),
            names=examples((file.file.path for file in unread), 3),
        )


def _checked(boxes: Annotations, request: Request) -> Annotations:
    """The last guard, whatever the format: every number is finite and of a sane size."""
    limits.check_rows(len(boxes.image), boxes.name)
    numbers, rejects = boxes.numbers, request.rejects
    if not (numbers.min(initial=0) > -LARGEST_NUMBER and numbers.max(initial=0) < LARGEST_NUMBER):
        problem = Message("The box has a number that is not finite, or is absurdly large.")
        boxes = rejects.without(boxes, ~np.all(np.abs(numbers) < LARGEST_NUMBER, axis=1), problem)
    if boxes.score is not None and not request.is_truth:
        problem = Message("It has no finite score, and other detections have one.")
        boxes = rejects.without(boxes, ~np.isfinite(boxes.score) & (boxes.label >= 0), problem)
    boxes = with_one_spelling(boxes.changed(images=[*map(_with_decoded_alias, boxes.images)]))
    return boxes.changed(options=request.options).traced(source=boxes.origin.source or request.name)


def _with_decoded_alias(image: Image) -> Image:
    """Label Studio's exports name a file as its URL does, so that “écran” is “%C3%A9cran”."""
    if image.name and "%" in image.name and not image.alias:
        with suppress(UnicodeError):
            return image._replace(alias=unquote(image.name, errors="strict"))
    return image
