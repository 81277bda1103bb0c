"""TREC's files as tables: fields between any white space, and no header."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metrics.messages import InputError, Message
from metrics.readers.files import limits
from metrics.readers.files.sources import BINARY_TABLE_STARTS, File
from metrics.readers.files.text import decode, line, split_lines
from metrics.readers.tables.grids import without_numpy_notation
from metrics.readers.tables.numbers import looks_like_number
from metrics.readers.tables.table import Table

# Where each field stands in a line of so many. Words after the sixth are a run's to use freely.
LAYOUTS = {
    3: {"query": 0, "document": 1, "value": 2},
    4: {"query": 0, "document": 2, "relevance": 3},
    5: {"query": 0, "document": 2, "rank": 3, "score": 4},
    6: {"query": 0, "document": 2, "rank": 3, "score": 4, "tag": 5},
}


def read_trec(file: File) -> Table | None:
    """None where the file is some other kind of table."""
    if file.read(4) in BINARY_TABLE_STARTS:
        return None
    text = decode(file.read(), file.name)
    if not _is_trec(split_lines(text[:20_000])[:20]):
        return None
    limits.check_rows(text.count("\n"), file.name)
    lines = pc.utf8_trim_whitespace(pa.array(split_lines(text), pa.large_string()))
    # Only a line that starts with # is a comment: document ids hold the sign too.
    kept = pc.invert(pc.or_(pc.equal(lines, ""), pc.starts_with(lines, "#")))
    numbers = np.flatnonzero(np.array(kept)) + 1
    fields = pc.utf8_split_whitespace(lines.filter(kept))
    widths = np.minimum(np.array(pc.list_value_length(fields)), max(LAYOUTS))
    width = int(np.bincount(widths).argmax())
    if width not in LAYOUTS:
        return None
    if (widths != width).any():
        at = int((widths != width).argmax())
        raise InputError(
            Message(
                "The line's count of fields is {found}, where the others have {expected}.",
                found=int(widths[at]),
                expected=width,
            ),
            Message(
                "Write judgements as “query 0 document grade”, and a run as “query Q0 document rank score "
                "name”."
            ),
            file=file.name,
            place=line(int(numbers[at])),
        )
    cells = {name: without_numpy_notation(pc.list_element(fields, at)) for name, at in LAYOUTS[width].items()}
    return Table(file.name, cells, numbers)


def is_trec_table(table: Table) -> bool:
    """Whether its headings came from a TREC layout, so that there are none to choose from."""
    return any(table.columns == tuple(layout) for layout in LAYOUTS.values())


def _is_trec(lines: list[str]) -> bool:
    rows = [row for text in lines if (row := text.split()) and not row[0].startswith("#")]
    if not rows or (layout := LAYOUTS.get(min(len(rows[0]), max(LAYOUTS)))) is None:
        return False
    first = rows[0]
    value = first[layout.get("score") or layout.get("relevance") or layout["value"]]
    is_delimited = (
        first[0].startswith(("{", "[", '"')) or first[0].endswith((",", ";", "|")) or first[1] in ",;|"
    )
    # A title that ends in a number is followed by a header, which has none.
    all_numbered = all(any(map(looks_like_number, row)) for row in rows[:3])
    return (looks_like_number(value) or first[1] in ("Q0", "0")) and all_numbered and not is_delimited
