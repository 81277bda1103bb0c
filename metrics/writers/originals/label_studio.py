"""Label Studio's full JSON export: the results of each task's last annotation."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from metrics.messages import InputError, Message
from metrics.readers.detection.boxes.values import class_name, id_text
from metrics.readers.detection.formats.label_studio import LABEL_KEYS
from metrics.readers.detection.records.label_studio_tasks import as_task, tasks_of
from metrics.writers.label_studio import needs_polygon, place_of
from metrics.writers.labels import ExportedLabel
from metrics.writers.originals.changes import Change, Originals, no_place_for
from metrics.writers.originals.json_spans import JsonSpan

_PLACE = ("x", "y", "width", "height", "rotation", "points", "radiusX", "radiusY")


class Drawn(NamedTuple):
    """One region."""

    results: JsonSpan
    """The list that holds it."""
    places: list[int]
    """Its shape, its labels and its choices may be separate results."""

    @property
    def parts(self) -> list[JsonSpan]:
        return [self.results.items[at] for at in self.places]

    @property
    def labels(self) -> JsonSpan | None:
        values = [part.members["value"].members for part in self.parts][::-1]
        return next(
            (each[key] for key in LABEL_KEYS for each in values if key in each and each[key].value), None
        )

    def has(self, key: str) -> bool:
        return key in self.parts[0].value["value"]


def check(text: str, file: str) -> None:
    if not text.lstrip().startswith(("[", "{")) or '"result"' not in text:
        raise InputError(
            Message("It is Label Studio's JSON-MIN or CSV, which Label Studio cannot take back."),
            Message("Add its full JSON export as the truth, or convert it to another format."),
            file=file,
        )


def apply(originals: Originals, changes: Sequence[Change]) -> None:
    document = cache(lambda path: _Document(JsonSpan.root(originals.open(path)), path))
    removed: dict[JsonSpan, set[int]] = defaultdict(set)
    added: dict[JsonSpan, list[Any]] = defaultdict(list)

    def example(label: int | None = None) -> Drawn | None:
        record = originals.example(label=label)
        return record and document(record.path).regions[record.number]

    @cache
    def template_for(label: int, is_polygon: bool) -> Drawn | None:
        """A region whose control tags can hold a new label; of its class, if there is one."""
        regions = (each for path in originals.label_paths for each in document(path).regions)
        rivals = [*filter(None, [example(label)]), *regions]
        kinds = ("points", "height") if is_polygon else ("height", "points")
        return next((each for key in kinds for each in rivals if each.has(key)), None)

    def entry_of(label: int) -> Any:
        """A taxonomy names a class by its whole path."""
        like, name = example(label), originals.class_name(label)
        entries = like.labels.value if like and like.labels else []
        return next((each for each in entries if _name_in(each) == name), name)

    for number, change in enumerate(changes):
        if change.record is None:
            assert change.new
            results, item = _results_of(originals, change.image, document)
            like = template_for(change.new.label, needs_polygon(originals.after, change.new))
            new = _new_results(originals, change.new, like, entry_of(change.new.label), number)
            added[results] += [each | item for each in new]
            continue
        assert change.old
        region = document(change.record.path).regions[change.record.number]
        labels, name = region.labels, originals.class_name(change.old.label)
        entries = labels.value if labels else []
        at = next((at for at, each in enumerate(entries) if _name_in(each) == name), 0)
        if change.new is None and labels and len(entries) > 1:
            removed[labels].add(at)
        elif change.new is None:
            removed[region.results] |= {*region.places, *_relations_of(region)}
        else:
            if change.is_relabelled and labels:
                labels.items[at].set(entry_of(change.new.label))
            for part in region.parts if change.is_moved else ():
                place = _place_as(originals, change.new, region)
                is_upright = "rotation" not in part.value["value"] and not place.get("rotation")
                part.members["value"].update(
                    {k: v for k, v in place.items() if k != "rotation" or not is_upright}
                )
    for holder in {*removed, *added}:
        holder.edit_list(removed[holder], added[holder])


class _Document:
    """The regions in the order in which the reader counts them, which it gives by the same code."""

    def __init__(self, root: JsonSpan, path: str) -> None:
        spans = root.items if root.file.text[root.start] == "[" else [root]
        spans = [each for each in spans if isinstance(each.value, dict)]
        records = [as_task(each.value) for each in spans]
        # Each annotation says which it is by way of a field that the reader hands on.
        lists: list[JsonSpan] = []
        for span, record in zip(spans, records, strict=True):
            key = "annotations" if record.get("annotations") else "completions"
            made = (
                [span] if record is not span.value else span.members[key].items if key in span.members else []
            )
            record[key] = [{**each.value, "score": len(lists) + at} for at, each in enumerate(made)]
            lists += made
        tasks = [task for task in tasks_of(records, use_predictions=False) if task.versions]
        with_lists = [each for each in records if _has_list(each.get("data"))]
        listed = {tuple(task.names) for task in tasks_of(with_lists, use_predictions=False)}
        self.by_image: dict[str, tuple[JsonSpan, dict[str, Any]]] = {}
        self.regions: list[Drawn] = []
        for task in tasks:
            annotation = lists[task.versions[-1].score]
            if (results := annotation.members.get("result")) is None:
                continue
            # Several images are a list under one tag, or else have tags that the export does not name.
            is_list = tuple(task.names) in listed
            for at, name in enumerate(task.names if is_list or not task.names[1:] else ()):
                self.by_image.setdefault(name, (results, {"item_index": at} if task.names[1:] else {}))
            values = [
                each.get("value") if isinstance(each, dict) else None
                for each in annotation.value["result"] or ()
            ]
            for region in task.versions[-1].regions:
                last = next(at for at, value in enumerate(values) if value is region["value"])
                self.regions.append(Drawn(results, _same_region(annotation.value["result"], last)))


def _has_list(data: Any) -> bool:
    return isinstance(data, dict) and any(isinstance(each, list) for each in data.values())


def _same_region(results: list[Any], last: int) -> list[int]:
    def key(result: Any) -> Any:
        value = result.get("value") if isinstance(result, dict) else None
        return isinstance(value, dict) and (
            result.get("id"),
            [value.get(each) for each in ("x", "y", "points")],
        )

    if id_text(results[last].get("id")) is None:
        return [last]
    return [at for at, each in enumerate(results) if key(each) == key(results[last])]


def _relations_of(region: Drawn) -> list[int]:
    id, results = region.parts[0].value.get("id"), region.results.value
    ends = ((each.get("from_id"), each.get("to_id")) if isinstance(each, dict) else () for each in results)
    return [at for at, each in enumerate(ends) if id is not None and id in each]


def _results_of(originals: Originals, image: int, document: Any) -> tuple[JsonSpan, dict[str, Any]]:
    if record := originals.example(image=image):
        near = document(record.path).regions[record.number]
        first = near.parts[0].value
        return near.results, {key: first[key] for key in ("to_name", "item_index") if key in first}
    for path in originals.label_paths:
        if found := document(path).by_image.get(originals.images[image].alias):
            return found
    raise no_place_for(originals.images[image])


def _place_as(originals: Originals, label: ExportedLabel, like: Drawn | None) -> dict[str, Any]:
    """In the kind of shape that `like` is, since the project's configuration may have no other."""
    if like and like.has("radiusX"):
        box = place_of(originals.after, replace(label, quad=None), as_polygon=False)
        radii = {"radiusX": box["width"] / 2, "radiusY": box["height"] / 2}
        return {"x": box["x"] + radii["radiusX"], "y": box["y"] + radii["radiusY"], **radii, "rotation": 0}
    return place_of(originals.after, label, as_polygon=bool(like and like.has("points")))


def _new_results(
    originals: Originals, label: ExportedLabel, like: Drawn | None, entry: Any, number: int
) -> list[dict[str, Any]]:
    """Under the control tags of `like`, without what else was said of that region."""
    place, truth = _place_as(originals, label, like), originals.after
    id = hashlib.sha256(repr((originals.read.origin.sha256, number, place)).encode()).hexdigest()[:10]
    sizes = {f"original_{side}": each for side, each in truth.size(label.image).items()}
    shared = {"id": id, **({} if originals.read.is_normalised else sizes)}
    if like is None:
        tags = {"from_name": "label", "to_name": "image", "type": "rectanglelabels"}
        return [{**shared, **tags, "value": {**place, "rectanglelabels": [entry]}}]
    results = []
    for part in like.parts:
        value = part.members["value"].members
        labels = {key: [entry] for key, each in value.items() if each is like.labels}
        if labels or value.keys() <= {*_PLACE, "closed"}:
            tags = {key: part.value[key] for key in ("from_name", "to_name", "type") if key in part.value}
            closed = {"closed": True} if "closed" in value else {}
            results.append({**shared, **tags, "value": place | closed | labels})
    return results


def _name_in(entry: Any) -> str:
    return class_name(id_text(entry[-1] if isinstance(entry, list) and entry else entry) or "")
