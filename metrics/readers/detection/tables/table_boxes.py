"""A table with a row for each box: the plain one, Open Images' and any other whose columns are known."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import reduce

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints, Values, run_starts
from metrics.core.groups import is_video
from metrics.detection.origin import Origin
from metrics.detection.tracking.tracks import is_frame_field, is_track_field
from metrics.messages import InputError, Message, NeedsChoice, Notice, Settings, examples
from metrics.readers.detection.boxes.annotations import Annotations, Hints, Image, Label
from metrics.readers.detection.boxes.empty_frames import with_empty_frames
from metrics.readers.detection.boxes.request import Models, Rejects, Request
from metrics.readers.detection.boxes.values import (
    as_flag,
    as_number,
    as_size,
    class_name,
    encode,
    labels_of,
    whole_number,
)
from metrics.readers.detection.records.collector import ONE_CLASS, one_class_notice
from metrics.readers.detection.tables.table_columns import (
    BoxColumns,
    check_rivals,
    find_box_columns,
    may_name_classes,
    unknown_columns,
    unused_columns,
)
from metrics.readers.detection.tables.table_shapes import SHAPE_COLUMNS, with_table_shapes
from metrics.readers.files import limits
from metrics.readers.tables.score_tables import rows_by_model
from metrics.readers.tables.table import ORIGIN, Table

_EXCEL_ROUNDED = re.compile(r"\d[.,]\d{1,5}E\+\d\d")


def read_box_table(table: Table, request: Request) -> Models:
    chosen, is_truth = request.options.columns, request.is_truth
    columns = find_box_columns(table, chosen, is_truth=is_truth)
    if columns is None or not columns.has_image:
        raise unknown_columns(table, is_truth=is_truth)
    is_classless = not {"label", "class_id"} & {*columns.others, *chosen}
    if is_classless and any(map(may_name_classes, unused_columns(table, columns))):
        raise unknown_columns(table, is_truth=is_truth)
    notices = (*table.notices, *check_rivals(table, columns, chosen, is_truth=is_truth))
    if is_truth or "model" not in columns.others or not len(table):
        return {"": _read(table, columns, request).noting(*notices)}
    parts = rows_by_model(table, columns.others["model"])
    return {name: _read(table.take(rows), columns, request).noting(*notices) for name, rows in parts.items()}


def _read(table: Table, columns: BoxColumns, request: Request) -> Annotations:
    roles = dict(columns.others)
    if "score" in roles and len(table) and table.lacks_number(roles["score"]).all():
        del roles["score"]
    table = replace(table, number_columns=(*columns.box, *filter(None, map(roles.get, ("score", "area")))))
    if request.is_truth and len(columns.box) == 4:
        table = _without_zero_boxes(table, columns.box)
    table = _without_bad_rows(table, columns.box, roles, request.rejects)
    image, images = _images(table, roles)
    unused = unused_columns(table, columns)
    kept = [heading for heading in unused if heading not in SHAPE_COLUMNS]
    fields = {heading: table.values(heading) for heading in kept}
    if request.is_truth:
        images, fields = _with_image_fields(table, image, images, fields)
    if "id" in roles:
        fields["id"] = table.values(roles["id"])
    if is_frame_field(roles.get("image", "")):
        # Among frames, an id that comes again is its object's, and not its box's.
        if not any(map(is_track_field, fields)) and len(set(fields.get("id", ()))) < len(
            fields.get("id", ())
        ):
            fields["track_id"] = fields.pop("id")
        if request.is_truth and any(map(is_track_field, fields)):
            images = with_empty_frames(images, table.name)
    has_box = ~_all_empty(table, columns.box)
    if not has_box.all():
        table, image, fields = table.take(has_box), image[has_box], {k: v[has_box] for k, v in fields.items()}
    label, labels = _labels(table, roles)
    file, files = table.codes(ORIGIN) if ORIGIN in table.cells else (None, [])
    boxes = Annotations(
        images=images,
        labels=labels,
        image=image,
        label=label,
        numbers=_box_numbers(table, columns.box),
        origin=Origin(table.name, files, file, table.rows, "row"),
        score=table.numbers(roles["score"]) if "score" in roles else None,
        area=table.numbers_or_nan(roles["area"]) if "area" in roles else None,
        crowd=_flags(table, roles["crowd"]) == 1 if "crowd" in roles else None,
        difficult=_flags(table, roles["difficult"]) == 1 if "difficult" in roles else None,
        fields=fields,
        hints=Hints(
            layouts=columns.layouts,
            numbers_may_be_names="class_id" not in roles,
            headings=table.columns,
            sheets=table.sheets,
            is_classless=not {"label", "class_id"} & set(roles),
        ),
    )
    notices = []
    if columns.layouts == ("xywh", "cxcywh") and not boxes.is_normalised:
        boxes = boxes.hinted(layouts=("xywh",))
        notice = Notice(
            "corner_assumed",
            "{file}: “{x}” and “{y}” are read as the top left corner. If they are the centre, set {option}.",
            file=table.name,
            x=columns.box[0],
            y=columns.box[1],
            option=Settings({request.option("box_format"): "cxcywh"}),
        )
        notices += [notice] * (request.options.box_format is None)
    if boxes.hints.is_classless:
        notices.append(one_class_notice(table.name))
    kept = [heading for heading in kept if not is_track_field(heading)]
    if "score" not in roles and kept and not (request.is_truth or "score" in request.options.columns):
        notice = Notice(
            "columns_unused",
            "{file}: these columns are not used: {columns}. If one holds the scores, choose it ({option}).",
            file=table.name,
            columns=examples(kept),
            option=Settings({"columns": {"score": kept[0]}}),
        )
        notices.append(notice)
    return with_table_shapes(boxes, table, columns, request).noting(*notices)


def _without_zero_boxes(table: Table, box: tuple[str, ...]) -> Table:
    """DeepForest marks an image without objects by a row whose box is 0, 0, 0, 0."""
    is_zero = reduce(np.logical_and, [table.numbers_or_nan(heading) == 0 for heading in box])
    return table.emptied(box, is_zero) if is_zero.any() else table


def _with_image_fields(
    table: Table, image: Ints, images: list[Image], fields: dict[str, Values]
) -> tuple[list[Image], dict[str, Values]]:
    """A column that never changes within an image describes the image."""
    first = np.unique(image, return_index=True)[1]
    constant = {
        key: values[first]
        for key, values in fields.items()
        if not is_track_field(key) and (values[first][image] == values).all()
    }
    described = [
        each._replace(fields={**(each.fields or {}), **{k: v[at] for k, v in constant.items()}})
        for at, each in enumerate(images)
    ]
    return described, {
        key: values for key, values in fields.items() if key not in constant or len(first) == len(table)
    }


def _all_empty(table: Table, headings: tuple[str, ...]) -> Flags:
    return reduce(np.logical_and, [table.lacks_number(heading) for heading in headings])


def _without_bad_rows(
    table: Table, box: tuple[str, ...], roles: Mapping[str, str], rejects: Rejects
) -> Table:
    has_box = ~_all_empty(table, box)
    if "score" in roles and not has_box.all():
        has_box |= table.numbers_or_nan(roles["score"]) % 1 > 0
    image = roles.get("image") or roles["image_id"]
    checks = [(image, table.is_empty(image))]
    if label := roles.get("label") or roles.get("class_id"):
        checks.append((label, table.is_empty(label) & has_box))
    numbers = map(table.numbers_or_nan, box) if len(box) == 4 else _box_numbers(table, box).T
    checks += [(box[at % len(box)], np.isnan(column) & has_box) for at, column in enumerate(numbers)]
    if "score" in roles:
        checks.append((roles["score"], np.isnan(table.numbers_or_nan(roles["score"])) & has_box))
    flags = [roles[role] for role in ("crowd", "difficult") if role in roles]
    checks += [(heading, (_flags(table, heading) < 0) & has_box) for heading in flags]
    bad = reduce(np.logical_or, [rows for _, rows in checks])
    if not bad.any():
        return table
    row = int(bad.argmax())
    heading = next(heading for heading, rows in checks if rows[row])
    error = table.not_a_number(heading, row)
    values = {"column": heading, "value": table.cell(heading, row)[:60]}
    problem = error.problem
    if heading in flags:
        problem = Message("Column “{column}” holds “{value}”, which is neither 0 nor 1.", **values)
    elif (heading,) == box:
        problem = Message("Column “{column}” holds “{value}”, which is not four numbers.", **values)
    if problem is not error.problem or not values["value"]:
        error = InputError(problem, Message("Correct it or remove it."), file=error.file, place=error.place)
    rejects.add(error, int(bad.sum()))
    return table.take(~bad)


def _box_numbers(table: Table, box: tuple[str, ...]) -> Floats:
    if len(box) == 4:
        return np.array([table.numbers_or_nan(heading) for heading in box]).T
    numbers = np.full((len(table), 4), np.nan)
    for row, cell in enumerate(table.text(box[0])):
        parts = re.findall(r"[^\s,;'\[\]()]+", re.sub(r"tensor|array|np\.\w+", "", cell))
        if len(parts) == 4:
            numbers[row] = [as_number(part) for part in parts]
    return numbers


def _flags(table: Table, heading: str) -> Ints:
    """1 for yes, 0 for no and -1 for anything else."""
    codes, texts = table.codes(heading)
    return np.array([-1 if (flag := as_flag(text)) is None else flag for text in texts], dtype=np.int8)[codes]


def _distinct_rows(table: Table, headings: list[str]) -> tuple[Ints, Ints, list[list[str]]]:
    """Each row's code, and the first row and the cells of each distinct combination."""
    encoded = [table.codes(heading) for heading in headings]
    key = encoded[0][0]
    first = np.flatnonzero(run_starts(np.maximum.accumulate(key)))
    for codes, texts in encoded[1:]:
        _, first, key = np.unique(
            key.astype(np.int64) * len(texts) + codes, return_index=True, return_inverse=True
        )
    cells = [[texts[code] for code in codes[first].tolist()] for codes, texts in encoded]
    return key.astype(np.int32), first, cells


def _images(table: Table, roles: Mapping[str, str]) -> tuple[Ints, list[Image]]:
    present = [role for role in ("image", "image_id", "folder", "split") if role in roles]
    codes, first, cells = _distinct_rows(table, [roles[role] for role in present])
    for text, row in zip(cells[0], first.tolist(), strict=True):
        if _EXCEL_ROUNDED.fullmatch(text):
            raise InputError(
                Message("The image id “{value}” was rounded by a spreadsheet.", value=text),
                Message("Format the column as text, and save it again from the original."),
                file=table.name,
                place=table.place(row),
            )
    by_role = dict(zip(present, cells, strict=True))
    nothing = [""] * len(first)
    sizes = [
        map(as_size, table.numbers_or_nan(roles[role])[first].tolist())
        if role in roles
        else [as_size(0)] * len(first)
        for role in ("image_width", "image_height")
    ]
    names, keys, folders, splits = (
        by_role.get(role, nothing) for role in ("image", "image_id", "folder", "split")
    )
    images = []
    for name, key, folder, split, width, height in zip(names, keys, folders, splits, *sizes, strict=True):
        image = Image(_without_point(name), _without_point(key), width, height)
        # Frame numbers start again in each video.
        if split or folder:
            place = "/".join(filter(None, (split, folder)))
            image = image._replace(name=f"{place}/{image.title}", splits=(split.lower(),) if split else ())
        if folder and is_video(roles["folder"]):
            image = image._replace(fields={"video": folder})
        images.append(image)
    return codes, images


def _without_point(text: str) -> str | None:
    """pandas writes the id 7 as 7.0 in a column that has a gap."""
    return (text[:-2] if text.endswith(".0") and text[:-2].isdigit() else text) or None


def _labels(table: Table, roles: Mapping[str, str]) -> tuple[Ints, list[Label]]:
    headings = [roles[role] for role in ("label", "class_id") if role in roles]
    if not headings:
        return np.zeros(len(table), dtype=np.int32), [Label(None, ONE_CLASS)]
    codes, texts = table.codes(headings[0])
    limits.check_classes(len(texts), table.name)
    merged, labels = labels_of(texts)
    is_named = bool(labels) and labels[0].name is not None
    if not is_named and "name" in table.columns and "name" not in roles.values():
        # Ultralytics and YOLOv5 write the id under “class” and the name under “name”.
        headings, is_named = ["name", headings[0]], not table.is_empty("name").any()
    if len(headings) == 2 and is_named:
        paired, _, (names, ids) = _distinct_rows(table, headings)
        codes_of_pairs, pairs = encode(
            Label(whole_number(k), class_name(n)) for n, k in zip(names, ids, strict=True)
        )
        if len(pairs) == len({each.name for each in pairs}) == len(set(ids)):
            return codes_of_pairs[paired], pairs
    if len(texts) > 3 and all(0 < as_number(text) % 1 < 1 for text in texts):
        raise NeedsChoice(
            Message("Column “{column}” holds measurements, and not classes.", column=headings[0]),
            Message("Check that the headings are above the right columns."),
            options=["columns"],
            headings=table.columns,
            file=table.name,
        )
    return merged[codes], labels
