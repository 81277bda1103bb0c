"""Which uploaded files belong together and what they are for, as the formats claim them."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from metrics.messages import InputError
from metrics.project.drafts.draft import Entry
from metrics.project.project import given_photos
from metrics.readers.detection.joining.metadata import read_metadata
from metrics.readers.detection.joining.sizes import read_sizes
from metrics.readers.detection.parts.class_lists import read_names
from metrics.readers.detection.parts.options import ReadingOptions
from metrics.readers.detection.parts.table_columns import box_wish
from metrics.readers.detection.reading import read_models
from metrics.readers.files.sources import open_source
from metrics.readers.tables.reading import read_table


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


def first_rows_of(entry: Entry, count: int) -> dict[str, list[str]]:
    """Of a table whose columns the user has to choose."""
    try:
        options = ReadingOptions(sheet=entry.options.get("sheet"))
        wish = box_wish(options, is_truth=entry.role == "truth")
        table = read_table(entry.uploads[0], wish, encoding=entry.options.get("encoding")).head(count)
    except InputError:
        return {}
    return {heading: table.text(heading) for heading in table.columns}
