"""What is known of each image and class beyond its boxes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from metrics.core.arrays import Values, as_values
from metrics.messages import InputError, Message, Notice, examples
from metrics.readers.detection.boxes.annotations import Image
from metrics.readers.detection.boxes.image_paths import folders
from metrics.readers.detection.joining.image_links import link_images
from metrics.readers.detection.tables.table_columns import guess_roles
from metrics.readers.files import limits
from metrics.readers.tables.roles import find_column


def read_metadata(source: Any, encoding: str | None = None) -> dict[str, dict[str, Any]]:
    """The fields of each image, from a table with a row for each or from such a mapping."""
    if isinstance(source, Mapping) and all(isinstance(fields, Mapping) for fields in source.values()):
        return {str(name): dict(fields) for name, fields in source.items()}
    from metrics.readers.tables.score_tables import require_filled, table_with_rows

    table = table_with_rows(source, encoding=encoding)
    roles = guess_roles(table.columns, ("image", "image_id", "id", "label"))
    key = (
        roles.get("image") or roles.get("image_id") or roles.get("id") or find_column(table.columns, ["name"])
    )
    if key is None or len(table.columns) < 2:
        raise InputError(
            Message("It is not a table of metadata."),
            Message("Give a column headed image, and a column for each field."),
            file=table.name,
        )
    require_filled(table, key)
    used = (key, roles.get("image_id"))
    columns = {
        each: table.values(each) for each in table.columns if each not in used and not table.is_index(each)
    }
    found: dict[str, dict[str, Any]] = {}
    for row, name in enumerate(table.text(key)):
        fields = {heading: values[row] for heading, values in columns.items()}
        if found.setdefault(name, fields) != fields:
            problem = Message("The image “{name}” has an earlier row with other values.", name=name)
            raise InputError(
                problem, Message("Give one row for each image."), file=table.name, place=table.place(row)
            )
    return found


def image_fields(
    images: Sequence[Image], table: Mapping[str, Mapping[str, Any]]
) -> tuple[dict[str, Values], list[Notice]]:
    """The truth's own fields, its folders and splits where they vary, and the table's."""
    rows = [dict(image.fields or ()) for image in images]
    places = [image.title.replace("\\", "/").rpartition("/")[0] for image in images]
    names = {place: "/".join(folders(f"{place}/")[-1:]) for place in set(places) if "://" not in place}
    splits = [max(image.splits, key=len, default="") for image in images]
    for key, values in (("split", splits), ("folder", [names.get(place, "") for place in places])):
        if len(set(values)) > 1 and (key == "split" or values != splits):
            for row, value in zip(rows, values, strict=True):
                row.setdefault(key, value or None)
    listed = [Image(name) for name in table]
    index = link_images(images, listed).index.tolist() if listed else []
    for fields, at in zip(table.values(), index, strict=True):
        if at >= 0:
            rows[at] |= fields
    strays = [name for name, at in zip(table, index, strict=True) if at < 0]
    notice = Notice(
        "metadata_unjoined",
        "{count:,} row of the metadata, out of {total:,}, names no image that is scored: {names}.",
        "{count:,} rows of the metadata, out of {total:,}, name no image that is scored: {names}.",
        count=len(strays),
        total=len(listed),
        names=examples(strays),
    )
    return as_columns(rows), [notice] if strays else []


def as_columns(rows: Sequence[Mapping[str, Any]]) -> dict[str, Values]:
    keys = dict.fromkeys(chain.from_iterable(rows))
    limits.check_cells(len(keys) * len(rows), "metadata")
    return {key: as_values([row.get(key) for row in rows]) for key in keys}
