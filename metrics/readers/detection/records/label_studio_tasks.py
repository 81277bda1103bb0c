"""Label Studio's JSON, JSON-MIN and CSV exports, as tasks with the regions of each annotation."""

from __future__ import annotations

import re
from base64 import urlsafe_b64decode
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, NamedTuple
from urllib.parse import unquote

from metrics.messages import Message, examples
from metrics.readers.detection.boxes.image_paths import is_photo_name
from metrics.readers.detection.boxes.values import BadRecord, as_number, as_size, id_text, other_fields

Region = dict[str, Any]
_GEOMETRY = ("x", "y", "width", "height", "points", "radiusX", "item_index")
_SHAPE_KEYS = {"x", "points", "rle", "sequence"}
_BOOKKEEPING = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")


class TaskVersion(NamedTuple):
    """One annotation, or one prediction."""

    regions: list[Region]
    choices: dict[str, Any]
    """What is said of the whole image."""
    model: str = ""
    score: Any = None


@dataclass
class StudioTask:
    names: list[str]
    """Its image, or its several images."""
    fields: dict[str, Any]
    versions: list[TaskVersion] = field(default_factory=list)
    """Those that were not cancelled, oldest first."""


def as_task(record: dict[str, Any]) -> dict[str, Any]:
    """A target storage holds a file for each annotation, with its task inside it."""
    is_annotation = isinstance(record.get("task"), dict) and "result" in record
    return record["task"] | {"annotations": [record]} if is_annotation else record


def is_task(record: dict[str, Any]) -> bool:
    record = as_task(record)
    is_full = isinstance(record.get("data"), dict) and record.keys() & {
        "annotations",
        "completions",
        "predictions",
    }
    return bool(is_full or ("annotation_id" in record and "annotator" in record) or _minimal_regions(record))


def dictionaries(value: Any) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def tasks_of(records: list[dict[str, Any]], *, use_predictions: bool) -> list[StudioTask]:
    tasks: dict[Any, StudioTask] = {}
    if not any(isinstance(record.get("data"), dict) for record in records):
        # JSON-MIN repeats a task for each of its annotations, the newest first.
        records = sorted(records, key=lambda r: (str(r.get("created_at")), as_size(r.get("annotation_id"))))
    tags = _image_tags(records)
    for record in records:
        is_full = isinstance(record.get("data"), dict)
        data = record["data"] if is_full else record
        by_key = _image_names(data)
        keys = _keys_of(tags, by_key)
        if not is_full and sum(is_photo_name(paths[0]) for paths in by_key.values()) > 1:
            _check_one_control(record)
        used = [key for key in by_key if key in keys.values()] or [*by_key][:1]
        names = [name for key in used for name in by_key[key]]
        starts = dict(zip(used, accumulate((len(by_key[key]) for key in used), initial=0), strict=False))
        meta = record["meta"] if isinstance(record.get("meta"), dict) else {}
        said = other_fields({**data, **meta}, *used, *(() if is_full else _BOOKKEEPING))
        fields = {name: value for name, value in said.items() if not isinstance(value, list | dict)}
        task = tasks.setdefault((id_text(record.get("id")), *names), StudioTask(names, fields))
        if is_full:
            by_people = record.get("annotations") or record.get("completions")
            made = record.get("predictions") if use_predictions else by_people
            kept = [
                each for each in dictionaries(made) if not (each.get("was_cancelled") or each.get("skipped"))
            ]
            task.versions += map(_version, kept)
            for region in (each for version in task.versions for each in version.regions if len(used) > 1):
                start = starts.get(keys.get(str(region.pop("to_name", "")), ""))
                if start is not None:
                    region["item_index"] = start + as_number(region.get("item_index", 0))
        elif record.get("annotation_id") or _minimal_regions(record):
            task.versions.append(TaskVersion(_minimal_regions(record), {}))
    return list(tasks.values())


def _version(made: dict[str, Any]) -> TaskVersion:
    """A shape, its labels and its choices may be separate results with one id."""
    regions: dict[Any, Region] = {}
    choices: dict[str, Any] = {}
    for position, result in enumerate(dictionaries(made.get("result"))):
        value = result["value"] if isinstance(result.get("value"), dict) else {}
        said = {
            str(result.get("from_name")): _joined(value[key]) for key in ("choices", "text") if key in value
        }
        if not value.keys() & _SHAPE_KEYS:
            choices |= said
            continue
        key = id_text(result.get("id")), str([value.get(part) for part in ("x", "y", "points")])
        region = regions.setdefault(key if key[0] else position, {})
        region.update({**result, **value, "said": region.get("said", {}) | said})
    return TaskVersion(
        list(regions.values()), choices, id_text(made.get("model_version")) or "", made.get("score")
    )


def _joined(value: Any) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def _minimal_regions(record: dict[str, Any]) -> list[Region]:
    """Without ids, the separate results of one region have only its place in common."""
    regions: dict[Any, Region] = {}
    for value in record.values():
        repeats: Counter[str] = Counter()
        for region in dictionaries(value):
            if "sequence" in region or ("original_width" in region and region.keys() & _SHAPE_KEYS):
                key = str([region.get(part) for part in _GEOMETRY])
                repeats[key] += 1
                regions.setdefault((key, repeats[key]), {}).update(region)
    return list(regions.values())


def _path_in(url: str) -> str:
    """A local file's path follows `d=`, and one in cloud storage follows `fileuri=`, in base 64."""
    with suppress(ValueError):
        url = urlsafe_b64decode(unquote(url.partition("?fileuri=")[2])).decode() or url
    return unquote(url.partition("?d=")[2] or url.partition("?")[0])


def _image_names(data: dict[str, Any]) -> dict[str, list[str]]:
    """The paths under each key that holds photos. Where none has a photo's suffix, any text will do."""
    found = {}
    for key in ("image", *data):
        values: list[Any] = data[key] if isinstance(data.get(key), list) else [data.get(key)]
        if values and all(isinstance(text, str) for text in values):
            found[key] = [*map(_path_in, values)]
    photos = {key: paths for key, paths in found.items() if is_photo_name(paths[0])}
    return photos or found or {"": [str(data.get("id", ""))]}


def _image_tags(records: list[dict[str, Any]]) -> list[str]:
    """The Image tags that any shape was drawn on."""
    tags = {
        str(result["to_name"])
        for record in records
        for kind in ("annotations", "completions", "predictions")
        for made in dictionaries(record.get(kind))
        for result in dictionaries(made.get("result"))
        if "to_name" in result and isinstance(result.get("value"), dict)
        if result["value"].keys() & _SHAPE_KEYS
    }
    return sorted(tags)


def _keys_of(tags: list[str], by_key: dict[str, list[str]]) -> dict[str, str]:
    """The key of the data that each tag shows. An export does not say, so their names must."""

    def ending(name: str) -> str:
        return re.sub(r"image|img|photo|url|[\W_]", "", name.casefold())

    keys = {tag: key for tag in tags for key in by_key if ending(key) == ending(tag)}
    keys |= {tag: tag for tag in tags if tag in by_key}
    if len(tags) > 1 and len(by_key) > 1 and len(set(keys.values())) < len(tags):
        raise BadRecord(
            Message(
                "A task has several images ({keys}), and nothing says which of the tags {tags} shows which. "
                "Name each key of “data” as its tag.",
                keys=examples(by_key),
                tags=examples(tags),
            )
        )
    return keys


def _check_one_control(record: dict[str, Any]) -> None:
    """JSON-MIN and CSV keep each control's shapes under its name, and drop the image that it is for."""
    if len(_minimal_regions(record)) > max(len(_minimal_regions({"": each})) for each in record.values()):
        raise BadRecord(
            Message("A task has several images, and only the full JSON export says which a shape is on.")
        )
