"""Files without a header, such as TREC's, whose fields are known by their place."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metrics.messages import InputError, Message, place
from metrics.readers.files import limits
from metrics.readers.files.text import split_lines
from metrics.readers.parsed import ParsedFile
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
COLBERT = {"query": 0, "document": 1, "rank": 2, "score": 3}


def bare_table(file: ParsedFile) -> Table | None:
    """Its first six fields, between white space or in a table without a header. None for any other file."""
    if file.syntax == "json" or not _is_trec(file.first_lines):
        return None if file.syntax == "json" or file.table.has_header else file.table
    text = file.data.decode()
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
            place=place("line", int(numbers[at])),
        )
    cells = {f"column {at + 1}": without_numpy_notation(pc.list_element(fields, at)) for at in range(width)}
    return Table(file.name, cells, numbers, has_header=False)


def with_layout(table: Table, layout: Mapping[str, int]) -> Table:
    cells = {name: table.cells[table.columns[position]] for name, position in layout.items()}
    return replace(table, cells=cells, has_header=True)


def is_trec_table(table: Table) -> bool:
    """Whether its headings came from a TREC layout, so that there are none to choose from."""
    return any(table.columns == tuple(layout) for layout in (*LAYOUTS.values(), COLBERT))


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
