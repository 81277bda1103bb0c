"""Which of the files that are dropped together belong together, and what they are for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from metrics.messages import InputError
from metrics.options import Options
from metrics.readers.detection.boxes.image_paths import base_name, stem_key
from metrics.readers.detection.boxes.request import Models
from metrics.readers.detection.formats import BY_KEY
from metrics.readers.detection.reading import claimed_formats, read_models
from metrics.readers.detection.surroundings import lists_names
from metrics.readers.detection.tables.table_columns import guess_roles
from metrics.readers.files.sources import Upload, open_source, shared_name

_MOST_SIZE_COLUMNS = 4
_MOST_WHOLE_FILES = 50
_MOST_BYTES_OF_AN_IMAGE = 1 << 20


class Group(NamedTuple):
    """The files of one input."""

    name: str
    role: str
    uploads: tuple[Upload, ...]


def group_uploads(uploads: Sequence[Upload], role: str) -> Iterator[Group]:
    """A whole file is an input. Files for single images or classes, or a folder, make one together."""
    if role not in ("truth", "model") or any("/" in each.name for each in uploads):
        yield _group(uploads, role)
        return
    roles = {each: _role_beside_boxes(each) for each in uploads}
    boxes = [each for each in uploads if roles[each] is None]
    names = [each for each in uploads if roles[each] == "class_names"]
    if photos := [each for each in uploads if roles[each] == "images"]:
        # Beside YOLO's labels, a photo without a label file is an image without objects.
        yield from () if boxes and role == "truth" else [_group(photos, "images")]
    yield from (_group([each], "image_sizes") for each in uploads if roles[each] == "image_sizes")
    if not boxes:
        yield from (_group([each], "class_names") for each in names)
    elif role == "truth":
        yield _group(boxes, role, [*names, *photos])
    else:
        yield from (_group(group, role, names) for group in _models(boxes))


def completes(part: Sequence[Upload], in_part: Models, whole: Sequence[Upload], in_whole: Models) -> bool:
    """Whether files that come later hold a class, or one image, that an earlier input lacks."""
    kinds, names = _formats(in_part), {each.name for each in part}
    is_by_class = all(BY_KEY[key].unit == "class" for key in kinds)
    return (
        (is_by_class or (len(part) == 1 and _is_one_image(part[0], in_part)))
        and _formats(in_whole) == kinds
        and not any("/" in name for name in names)
        and all(Path(each.name).suffix != ".zip" and base_name(each.name) not in names for each in whole)
        and (is_by_class or len(whole) > 1 or _is_one_image(whole[0], in_whole))
    )


def _formats(found: Models) -> set[str]:
    return {boxes.origin.format for boxes in found.values()}


def _is_one_image(upload: Upload, found: Models) -> bool:
    images = [image for boxes in found.values() for image in boxes.images]
    return len(images) == 1 and stem_key(images[0].title) == stem_key(upload.name)


def _group(uploads: Sequence[Upload], role: str, beside: Sequence[Upload] = ()) -> Group:
    return Group(shared_name([each.name for each in uploads]), role, (*uploads, *beside))


def _models(uploads: Sequence[Upload]) -> Iterator[Sequence[Upload]]:
    by_suffix = defaultdict(list)
    for each in uploads:
        by_suffix[Path(each.name.lower().removesuffix(".gz")).suffix].append(each)
    for group in by_suffix.values():
        wholes = [each for each in group if _is_whole(each)] if 1 < len(group) <= _MOST_WHOLE_FILES else []
        yield from ([each] for each in wholes)
        if parts := [each for each in group if each not in wholes]:
            yield parts


def _is_whole(upload: Upload) -> bool:
    """Whether the file is a model by itself. An empty one, or a damaged one of text, goes with its like."""
    units = {each.unit for each in claimed_formats(upload)}
    if not units:
        return len(upload.data.strip()) > len(b"[]") and not upload.name.lower().endswith((".txt", ".xml"))
    if "data set" not in units or len(upload.data) > _MOST_BYTES_OF_AN_IMAGE:
        return "data set" in units
    try:
        return not _is_one_image(upload, read_models([upload], Options()))
    except InputError:
        return True


def _role_beside_boxes(upload: Upload) -> str | None:
    from metrics.readers.tables.reading import read_table  # COCO's files need no Arrow.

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
