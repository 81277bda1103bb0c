"""A table with a row for each box: the plain one, Open Images' and any other whose columns are known."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from metrics.core.arrays import Flags, Floats, Ints
from metrics.messages import InputError, Message, Notice, examples
from metrics.readers.detection.parts.annotations import Annotations, Image, Label
from metrics.readers.detection.parts.values import (
    Rejects,
    as_flag,
    as_number,
    as_size,
    labels_of,
    whole_number,
)
from metrics.readers.detection.parts.rival_columns import check_rivals
from metrics.readers.detection.parts.table_columns import BoxColumns, find_box_columns, unknown_columns
from metrics.readers.detection.parts.options import NeedsChoice
from metrics.readers.files import limits
from metrics.readers.tables.score_tables import rows_by_model
from metrics.readers.tables.table import Table

_EXCEL_ROUNDED = re.compile(r"\d[.,]\d{1,5}E\+\d\d")
_ONE_CLASS = "object"


def read_box_table(
    table: Table, chosen: Mapping[str, str], rejects: Rejects, *, is_truth: bool
) -> dict[str, Annotations]:
    """The boxes of each model in the table, under "" where it has no model column."""
    columns = find_box_columns(table, chosen, is_truth=is_truth)
    if columns is None:
        raise unknown_columns(table, is_truth=is_truth)
    used = (*columns.box, *columns.others.values())
    unused = [column for column in table.columns if column not in used and not table.is_index(column)]
    if unused and not {"label", "class_id"} & set(columns.others) and "label" not in chosen:
        raise unknown_columns(table, is_truth=is_truth)
    notices = (*table.notices, *check_rivals(table, columns, chosen, is_truth=is_truth))
    if is_truth or "model" not in columns.others or not len(table):
        return {
            "": _read(table, columns, rejects, [] if is_truth or "score" in chosen else unused).noting(
                *notices
            )
        }
    parts = rows_by_model(table, columns.others["model"])
    return {
        name: _read(table.take(rows), columns, rejects, unused).noting(*notices)
        for name, rows in parts.items()
    }


def _read(table: Table, columns: BoxColumns, rejects: Rejects, unused: list[str]) -> Annotations:
    roles = dict(columns.others)
    if "score" in roles and len(table) and table.lacks_number(roles["score"]).all():
        del roles["score"]
    table = _without_bad_rows(table, columns.box, roles, rejects)
    image, images = _images(table, roles)
    has_box = ~_all_empty(table, columns.box)
    table = table if has_box.all() else table.take(has_box)
    label, labels = _labels(table, roles)
    is_open_images = {"ImageID", "LabelName", "XMin"} <= set(table.columns)
    boxes = Annotations(
        name=table.name,
        format=Message("Open Images CSV") if is_open_images else Message("Table"),
        images=images,
        labels=labels,
        image=image[has_box],
        label=label,
        numbers=_box_numbers(table, columns.box),
        files=[table.name],
        file=np.zeros(len(table), dtype=np.int32),
        record=table.rows,
        unit="row",
        score=table.numbers(roles["score"]) if "score" in roles else None,
        area=table.numbers_or_nan(roles["area"]) if "area" in roles else None,
        crowd=_flags(table, roles["crowd"]) == 1 if "crowd" in roles else None,
        difficult=_flags(table, roles["difficult"]) == 1 if "difficult" in roles else None,
        layouts=columns.layouts,
        numbers_may_be_names="class_id" not in roles,
        headings=table.columns,
    )
    if columns.layouts == ("xywh", "cxcywh") and not boxes.is_normalised:
        notice = Notice(
            "corner_assumed",
            "{file}: “{x}” and “{y}” are read as the top left corner. If they are the centre, set the box "
            "format to cxcywh (--box-format, --truth-box-format).",
            file=table.name,
            x=columns.box[0],
            y=columns.box[1],
        )
        boxes = replace(boxes, layouts=("xywh",)).noting(notice)
    if not {"label", "class_id"} & set(roles):
        one_class = Notice(
            "one_class",
            "{file} has no class column, so every box is of the class “{name}”.",
            file=table.name,
            name=_ONE_CLASS,
        )
        boxes = boxes.noting(one_class)
    if "score" not in roles and unused:
        notice = Notice(
            "columns_unused",
            "{file}: these columns are not used: {columns}. If one holds the scores, choose it "
            "(--columns score=NAME).",
            file=table.name,
            columns=examples(unused),
        )
        boxes = boxes.noting(notice)
    return boxes


def _all_empty(table: Table, headings: tuple[str, ...]) -> Flags:
    return np.logical_and.reduce([table.lacks_number(heading) for heading in headings])


def _without_bad_rows(
    table: Table, box: tuple[str, ...], roles: Mapping[str, str], rejects: Rejects
) -> Table:
    has_box = ~_all_empty(table, box)
    if "score" in roles:
        has_box |= table.numbers_or_nan(roles["score"]) % 1 > 0
    image = roles.get("image") or roles["image_id"]
    checks = [(image, table.is_empty(image))]
    if label := roles.get("label") or roles.get("class_id"):
        checks.append((label, table.is_empty(label) & has_box))
    not_numbers = np.isnan(_box_numbers(table, box)) & has_box[:, None]
    checks += [(box[at % len(box)], not_numbers[:, at]) for at in range(4)]
    if "score" in roles:
        checks.append((roles["score"], np.isnan(table.numbers_or_nan(roles["score"])) & has_box))
    flags = [roles[role] for role in ("crowd", "difficult") if role in roles]
    checks += [(heading, (_flags(table, heading) < 0) & has_box) for heading in flags]
    bad = np.logical_or.reduce([rows for _, rows in checks])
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
        return np.column_stack([table.numbers_or_nan(heading) for heading in box])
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
    key = np.zeros(len(table), dtype=np.int64)
    for codes, texts in encoded:
        _, first, key = np.unique(key * len(texts) + codes, return_index=True, return_inverse=True)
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
        table.numbers_or_nan(roles[role])[first].tolist() if role in roles else nothing
        for role in ("image_width", "image_height")
    ]
    names, keys, folders, splits = (
        by_role.get(role, nothing) for role in ("image", "image_id", "folder", "split")
    )
    images = []
    for name, key, folder, split, width, height in zip(names, keys, folders, splits, *sizes, strict=True):
        image = Image(_without_point(name), _without_point(key), as_size(width), as_size(height))
        # Frame numbers start again in each video.
        if place := "/".join(filter(None, (split, folder))):
            image = image._replace(name=f"{place}/{image.title}", splits=(split.lower(),) if split else ())
        images.append(image)
    return codes, images


def _without_point(text: str) -> str | None:
    """pandas writes the id 7 as 7.0 in a column that has a gap."""
    return re.sub(r"^(\d+)\.0$", r"\1", text) or None


def _labels(table: Table, roles: Mapping[str, str]) -> tuple[Ints, list[Label]]:
    headings = [roles[role] for role in ("label", "class_id") if role in roles]
    if not headings:
        return np.zeros(len(table), dtype=np.int32), [Label(None, _ONE_CLASS)]
    codes, texts = table.codes(headings[0])
    limits.check_classes(len(texts), table.name)
    merged, labels = labels_of(texts)
    is_named = bool(labels) and labels[0].name is not None
    if not is_named and "name" in table.columns and "name" not in roles.values():
        # Ultralytics and YOLOv5 write the id under “class” and the name under “name”.
        headings, is_named = ["name", headings[0]], not table.is_empty("name").any()
    if len(headings) == 2 and is_named:
        paired, _, (names, ids) = _distinct_rows(table, headings)
        if len(names) == len(set(names)) == len(set(ids)):
            return paired, [Label(whole_number(key), name) for name, key in zip(names, ids, strict=True)]
    if len(texts) > 3 and all(0 < as_number(text) % 1 < 1 for text in texts):
        raise NeedsChoice(
            Message("Column “{column}” holds measurements, and not classes.", column=headings[0]),
            Message("Check that the headings are above the right columns."),
            options=["columns"],
            headings=table.columns,
            file=table.name,
        )
    return merged[codes], labels
