"""The VGG Image Annotator, versions 1 and 2: its JSON and CSV exports, and a saved project."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from metrics.core.arrays import Floats
from metrics.core.spelling import alike_form
from metrics.messages import Message, NeedsChoice, Repair, choose_among, examples
from metrics.readers.detection.boxes.annotations import Image
from metrics.readers.detection.boxes.request import BoxFormat, Models, Request
from metrics.readers.detection.boxes.values import (
    SCORE_KEYS,
    entries,
    finite,
    id_text,
    label_text,
    mapping,
    missing,
    numbers_in,
    other_fields,
    points_in,
    score_key,
)
from metrics.readers.detection.records.collector import ONE_CLASS, Collector, one_class_notice
from metrics.readers.detection.records.outlines import Outline, ellipse, polygon
from metrics.readers.detection.records.per_image import first_record
from metrics.readers.detection.records.several_files import file_by_file
from metrics.readers.parsed import ParsedFile
from metrics.readers.recognise import each_file
from metrics.readers.tables.roles import find_column, heading_key

Record = dict[str, Any]
_PROJECT = "_via_img_metadata"
_CLOSED_GAP = 0.25
"""As a share of the shorter side of the outline's box."""
_CLASS_ATTRIBUTES = ("label", "class", "classname", "category", "类别", "标签", "classid", "categoryid")


def _is_via(file: ParsedFile) -> bool:
    if file.syntax == "table":
        return "regionshapeattributes" in map(heading_key, first_record(file))
    value = file.sample
    first = next(
        iter(value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()), None
    )
    return (isinstance(value, dict) and _PROJECT in value) or (
        isinstance(first, dict) and first.keys() >= {"filename", "regions", "file_attributes"}
    )


def _images_in(file: ParsedFile) -> Iterator[tuple[str, Any, list[Any]]]:
    """A name, the file's attributes and its regions. A CSV has a row for each region."""
    value = file.json()
    if file.syntax == "table":
        for record in value:
            row = {heading_key(heading): cell for heading, cell in record.items()}
            region = {
                "shape_attributes": row.get("regionshapeattributes"),
                "region_attributes": row.get("regionattributes"),
            }
            name = label_text(row.get("filename"), "filename")
            yield name, row.get("fileattributes"), [region] if region["shape_attributes"] else []
        return
    listed = value if isinstance(value, list) else mapping(value, _PROJECT).get(_PROJECT, value)
    for image in listed if isinstance(listed, list) else mapping(listed, _PROJECT).values():
        regions = mapping(image, "regions").get("regions")
        regions = [*regions.values()] if isinstance(regions, dict) else entries(regions, "regions")
        yield label_text(image.get("filename"), "filename"), image.get("file_attributes"), regions


def _attributes(value: Any) -> Record:
    """A checkbox holds each of its ticked options."""
    said = value if isinstance(value, dict) else {}
    return other_fields(
        {
            key: ", ".join(sorted(name for name in each if each[name])) if isinstance(each, dict) else each
            for key, each in said.items()
        }
    )


def _class_attribute(said: list[Record], request: Request, file: str) -> str | None:
    """VIA has no classes, only attributes that its user names."""
    chosen = request.options.columns.get("label")
    if chosen is not None:
        return chosen or None
    names = sorted({key for each in said for key in each if key.lower() not in SCORE_KEYS})
    if (usual := find_column(names, _CLASS_ATTRIBUTES)) or not names:
        return usual
    values = {name: dict.fromkeys(str(each[name]) for each in said if name in each) for name in names[:10]}
    if len(names) == 1 and not _are_ids(values[names[0]]):
        return names[0]
    option = request.option("columns")
    repairs = [
        Repair(
            {option: {"label": name}},
            Message("“{name}” has the values {values}.", name=name, values=examples(own)),
        )
        for name, own in values.items()
    ]
    repairs.append(Repair({option: {"label": ""}}, Message("Every region is of one class.")))
    problem = (
        Message("Its regions have several attributes, and any could be the class.")
        if len(names) > 1
        else Message("Its regions' only attribute, “{name}”, may hold ids or counts.", name=names[0])
    )
    raise choose_among(problem, repairs, file=file)


def _are_ids(values: Collection[str]) -> bool:
    """Ids and counts have digits, as in “7” or “car_7”. Names of classes seldom do."""
    return 2 * sum(bool(re.search(r"\d", value)) for value in values) >= len(values)


def _read(file: ParsedFile, request: Request) -> Models:
    collector, images = Collector(request), list(_images_in(file))
    said = [
        _attributes(mapping(each, "regions").get("region_attributes")) for *_, own in images for each in own
    ]
    key, of_regions = _class_attribute(said, request, file.name), iter(said)
    known: dict[str, int] = {}
    closes_all = request.options.format == OUTLINES.key
    scored: set[str] = set()
    left_open: set[str] = set()
    with collector.file(file):
        for name, about, regions in images:
            if name not in known:
                known[name] = collector.add_image(Image(name, fields=_attributes(about)))
            for region, attributes in zip(regions, of_regions, strict=False):
                with collector.record():
                    shape = mapping(region.get("shape_attributes"), "shape_attributes")
                    if (outline := _outline(shape, closes_all)) is None:
                        if _outline(shape, True) is not None:
                            left_open.add(id_text(attributes.get(key) if key else ONE_CLASS) or "")
                        collector.skipped[id_text(shape.get("name")) or "?"] += 1
                        continue
                    label = label_text(attributes.get(key), key) if key else ONE_CLASS
                    scored.add(label)
                    score = score_key(attributes, "score")
                    fields = other_fields(attributes, key or "", score)
                    collector.add(known[name], label, outline, score=attributes.get(score), fields=fields)
    if request.options.format is None and scored & left_open:
        raise _open_lines_question(sorted(scored & left_open), request, file.name)
    return {"": collector.finish().noting(*[one_class_notice(file.name)] * (key is None))}


def _open_lines_question(classes: list[str], request: Request, file: str) -> NeedsChoice:
    """An open line of a class that has outlines too may be an outline that was not finished."""
    option = request.option("format")
    repairs = [
        Repair({option: OUTLINES.key}, Message("Every polyline is closed, and scored as an outline.")),
        Repair({option: FORMAT.key}, Message("Open polylines are left out, so a detection on one is false.")),
    ]
    problem = Message(
        "These classes have both outlines and open polylines: {names}.", names=examples(classes)
    )
    return choose_among(problem, repairs, file=file)


def _outline(shape: Record, closes_all: bool) -> Outline | None:
    kind = alike_form(str(shape.get("name")))
    if kind == "rect":
        x, y, width, height = numbers_in(shape, kind, "x", "y", "width", "height")
        return Outline((x, y, x + width, y + height))
    if kind in ("circle", "ellipse"):
        radii = numbers_in(shape, kind, *(("r", "r") if kind == "circle" else ("rx", "ry")))
        degrees = math.degrees(finite(shape.get("theta", 0), "theta"))
        return ellipse(numbers_in(shape, kind, "cx", "cy"), radii, degrees)
    if kind not in ("polygon", "polyline"):
        return None
    xs, ys = (entries(shape.get(key), key) for key in ("all_points_x", "all_points_y"))
    if len(xs) != len(ys):
        raise missing("all_points_y")
    points = points_in([[x, y] for x, y in zip(xs, ys, strict=True)], "all_points_x")
    is_outline = kind == "polygon" or _is_closed(points) or (closes_all and len(points) > 2)
    return polygon(points) if is_outline else None


def _is_closed(points: Floats) -> bool:
    """An outline that is drawn as a polyline ends near its start, but seldom on it."""
    return len(points) > 3 and math.dist(points[0], points[-1]) < _CLOSED_GAP * np.ptp(points, axis=0).min()


FORMAT = BoxFormat(
    "via",
    Message("VGG Image Annotator"),
    Message("a filename and regions with shape_attributes for each image"),
    ("json", "table"),
    each_file(_is_via),
    file_by_file(_read),
    side="truth",
)
OUTLINES = replace(
    FORMAT, key="via-outlines", title=Message("VGG Image Annotator, with polylines closed"), is_variant=True
)
