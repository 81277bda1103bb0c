"""Which uploaded files belong together and what they are for, as the formats claim them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from metrics.messages import InputError
from metrics.project.drafts.draft import Entry, Role
from metrics.project.project import given_photos
from metrics.readers.detection.joining.metadata import read_metadata
from metrics.readers.detection.joining.sizes import read_sizes
from metrics.readers.detection.parts.class_lists import read_names
from metrics.readers.detection.parts.image_paths import stem_key
from metrics.readers.detection.parts.options import ReadingOptions
from metrics.readers.detection.parts.table_columns import box_wish, guess_roles
from metrics.readers.detection.reading import claimed_formats, read_models
from metrics.readers.detection.surroundings import lists_names
from metrics.readers.files.sources import Upload, open_source, shared_name
from metrics.readers.tables.reading import read_table

_MOST_SIZE_COLUMNS = 4
_MOST_WHOLE_FILES = 50


def read_entry(entry: Entry, options: ReadingOptions) -> dict[str, Any]:
    source = open_source(list(entry.uploads), options.encoding)
    if entry.role in ("truth", "model"):
        files = tuple(replace(f, name=entry.name) if f.name == source.name else f for f in source.files)
        return read_models(
            replace(source, name=entry.name, files=files), options, is_truth=entry.role == "truth"
        )
    if entry.role == "images":
        return {"": given_photos(ReadingOptions(images=source))}
    if entry.role == "image_sizes":
        return {"": {each.title: (each.width, each.height) for each in read_sizes(source)}}
    return {"": read_names(source) if entry.role == "class_names" else read_metadata(source)}


def sort_uploads(uploads: Sequence[Upload], role: Role, read: Callable[[Entry], Entry]) -> Iterator[Entry]:
    """A whole file is an entry. Files for single images or classes, or a folder, make one together."""
    if role not in ("truth", "model") or any("/" in each.name for each in uploads):
        yield read(_entry(uploads, role))
        return
    roles = {each: _role_beside_boxes(each) for each in uploads}
    boxes = [each for each in uploads if roles[each] is None]
    names = [each for each in uploads if roles[each] == "class_names"]
    if photos := [each for each in uploads if roles[each] == "images"]:
        # Beside YOLO's labels, a photo without a label file is an image without objects.
        yield from () if boxes and role == "truth" else [read(_entry(photos, "images"))]
    yield from (read(_entry([each], "image_sizes")) for each in uploads if roles[each] == "image_sizes")
    if not boxes:
        yield from (read(_entry([each], "class_names")) for each in names)
    elif role == "truth":
        yield read(_entry(boxes, role, [*names, *photos]))
    else:
        yield from (_entry(group, role, names) for group in _models(boxes, read))


def is_one_image(entry: Entry) -> bool:
    images = [image for boxes in entry.found.values() for image in boxes.images]
    return len(images) == 1 and stem_key(images[0].title) == stem_key(entry.uploads[0].name)


def _entry(uploads: Sequence[Upload], role: Role, beside: Sequence[Upload] = ()) -> Entry:
    names = [each.name for each in uploads]
    return Entry(shared_name(names), role, (*uploads, *beside))


def _models(uploads: Sequence[Upload], read: Callable[[Entry], Entry]) -> Iterator[Sequence[Upload]]:
    by_suffix = defaultdict(list)
    for each in uploads:
        by_suffix[Path(each.name.lower().removesuffix(".gz")).suffix].append(each)
    for suffix, group in by_suffix.items():
        is_part = {}
        if 1 < len(group) <= _MOST_WHOLE_FILES:
            is_part = {each: _is_part(each, suffix, read) for each in group}
        yield from ([each] for each in group if is_part.get(each) is False)
        if parts := [each for each in group if is_part.get(each) is not False]:
            yield parts


def _is_part(upload: Upload, suffix: str, read: Callable[[Entry], Entry]) -> bool:
    if len(upload.data) > 1 << 20 and suffix not in (".txt", ".json"):
        return False
    if len(upload.data) > 1 << 20 or len(upload.data.strip()) <= 2:
        claims = claimed_formats(upload)
        return suffix == ".txt" or not claims or "labelme" in claims
    entry = read(_entry([upload], "model"))
    formats = {boxes.format for boxes in entry.found.values()}
    return (
        is_one_image(entry)
        or bool(formats & {"voc-results", "dota-results"})
        or (not formats and suffix in (".txt", ".xml"))
    )


def _role_beside_boxes(upload: Upload) -> Role | None:
    try:
        source = open_source(upload)
        if source.photos and not source.files:
            return "images"
        file = source.only_file()
        if lists_names(file):
            return "class_names"
        if file.suffix not in (".csv", ".tsv", ".xlsx") or (file.suffix == ".xlsx" and file.size > 1 << 20):
            return None
        start = file if file.suffix == ".xlsx" else Upload(file.name, file.read(4096).rpartition(b"\n")[0])
        headings = read_table(start).columns
    except InputError:
        return None
    is_sizes = len(headings) <= _MOST_SIZE_COLUMNS and {"image_width", "image_height"} <= set(
        guess_roles(headings)
    )
    return "image_sizes" if is_sizes else None


def first_rows_of(entry: Entry, count: int) -> dict[str, list[str]]:
    """Of a table whose columns the user has to choose."""
    try:
        options = ReadingOptions(sheet=entry.options.get("sheet"))
        wish = box_wish(options, is_truth=entry.role == "truth")
        table = read_table(entry.uploads[0], wish, encoding=entry.options.get("encoding")).head(count)
    except InputError:
        return {}
    return {heading: table.text(heading) for heading in table.columns}
