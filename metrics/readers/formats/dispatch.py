"""From a source to the reader of its format."""

from __future__ import annotations

from typing import Any

from metrics.readers.box_set import BoxSet
from metrics.readers.formats import coco
from metrics.readers.formats.records import Rejects
from metrics.readers.options import ReadingOptions
from metrics.readers.sources import open_source


def read_box_sets(source: Any, options: ReadingOptions, *, is_truth: bool) -> dict[str, BoxSet]:
    rejects = Rejects(skip=options.skip_invalid)
    opened = open_source(source)
    file = opened.only_file()
    start = file.read(100).lstrip()
    if start.startswith(b"["):
        found = {"": coco.read_results(file, rejects)}
    elif start.startswith(b"{"):
        found = {"": coco.read_document(file, rejects, is_truth=is_truth)}
    else:
        from metrics.readers.formats.table import read_box_table
        from metrics.readers.tables import read_table

        found = read_box_table(read_table(file), options.columns, rejects, is_truth=is_truth)
    return {
        name: boxes.changed(options=options, photos=opened.photos).noting(*rejects.notices)
        for name, boxes in found.items()
    }
