"""JSON that a model writes for one image: a file for each, or one object with the images' names as keys."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from metrics.readers.detection.boxes.image_paths import is_photo_name
from metrics.readers.detection.boxes.request import Models, Request
from metrics.readers.detection.boxes.values import mapping
from metrics.readers.detection.records.collector import Collector
from metrics.readers.parsed import ParsedFile
from metrics.readers.recognise import Files, each_file

_WRAPPERS = {"predictions", "detections", "annotations", "outputs", "results", "objects", "images"}


def is_keyed(value: Any) -> bool:
    """Whether the value maps images to what was found on each."""
    if not isinstance(value, dict) or not value or not _WRAPPERS.isdisjoint(value):
        return False
    are_lists = all(
        (isinstance(each, list) and all(isinstance(r, dict) for r in each[:1]))
        or (isinstance(each, dict) and isinstance(each.get("predictions"), list))
        for each in value.values()
    )
    return all(map(is_photo_name, value)) or (are_lists and (len(value) > 1 or next(iter(value)).isdigit()))


def first_record(file: ParsedFile) -> dict[str, Any]:
    """The first object in the file, below any images' names and lists."""
    value = file.sample
    if is_keyed(value):
        value = next(filter(None, value.values()), None)
    value = value[0] if isinstance(value, list) and value else value
    return value if isinstance(value, dict) else {}


def first_inner(file: ParsedFile, *keys: str) -> dict[str, Any]:
    """The first object in a list under one of the keys, however many records before it have none."""

    def search(value: Any) -> dict[str, Any]:
        records = (each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict))
        lists = (each[key] for each in records for key in keys if isinstance(each.get(key), list))
        return next((each[0] for each in lists if each and isinstance(each[0], dict)), {})

    if first_record(file).keys().isdisjoint(keys):
        return {}
    return search(file.sample) or (search(file.json()) if isinstance(file.sample, list) else {})


def has_only_empty_lists(file: ParsedFile) -> bool:
    """Such a file has no box by which to tell its format."""
    lists = [each for each in first_record(file).values() if isinstance(each, list)]
    return bool(lists) and not any(lists) and not (isinstance(file.sample, list) and file.sample[1:])


def having(*keys: str) -> Callable[[Files, Any], Files]:
    """The claim of a format whose records have these keys."""
    return each_file(lambda file: first_record(file).keys() >= set(keys))


def by_image(file: ParsedFile) -> Iterator[tuple[str, list[Any]]]:
    """Each image's records. Without keys, the image is named after the file."""
    value = file.json()
    for name, found in value.items() if is_keyed(value) else [(file.file.path, value)]:
        yield name, found if isinstance(found, list) else [] if found is None else [found]


def read_records(
    add: Callable[[Collector, str, dict[str, Any]], None], **hints: Any
) -> Callable[..., Models]:
    """The reader of a format in which `add` takes one record, and the image that it has by default."""

    def read(files: Files, request: Request) -> Models:
        collector = Collector(request)
        for file in files:
            with collector.file(file):
                for name, records in by_image(file):
                    if not records:
                        collector.image_named(name)
                    for record in records:
                        add(collector, name, mapping(record, name))
        return {"": collector.finish(**hints)}

    return read
