"""Parquet, as one file or a folder of parts, within the limit on a table's size."""

from __future__ import annotations

import re
from typing import Any
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metrics.messages import InputError
from metrics.readers.files import limits
from metrics.readers.files.file import File
from metrics.readers.tables.grids import BOX_OBJECTS, Grid, damaged, is_numeric, to_column

_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")


def read_parquet(file: File) -> pa.Table:
    """Without columns of bytes, such as the photos in a Hugging Face data set."""
    try:
        parts, size = [], 0
        for part in file.parts or [file]:
            table = _read_part(part)
            size += sum(_unpacked_size(chunk) for column in table.columns for chunk in column.chunks)
            limits.check_table(size, file.name)
            for name, value in re.findall(r"([^/=]+)=([^/]*)/", part.path if file.parts else ""):
                if name not in table.column_names:
                    table = table.append_column(name, pa.repeat(unquote(value), table.num_rows))
            parts.append(table)
        return pa.concat_tables(parts, promote_options="permissive")
    except (InputError, MemoryError):
        raise
    except (pa.ArrowException, OSError, ValueError, TypeError, LookupError, AttributeError) as error:
        raise damaged(file.name, error) from None


def parquet_grid(table: pa.Table, name: str) -> Grid:
    try:
        named = _parquet_columns(table)
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise damaged(name, error) from None
    columns = [to_column(column) for _, column in named]
    return Grid([heading for heading, _ in named], columns, np.arange(1, table.num_rows + 1))


def _read_part(file: File) -> pa.Table:
    import pyarrow.parquet as pq

    data = pa.BufferReader(file.read())
    about = pq.read_metadata(data)
    limits.check_rows(about.num_rows, file.name)
    leaves = [about.schema.column(at) for at in range(about.num_columns)]
    is_text = [leaf.physical_type == "BYTE_ARRAY" and leaf.logical_type.type != "NONE" for leaf in leaves]
    kept = [at for at, leaf in enumerate(leaves) if is_text[at] or leaf.physical_type != "BYTE_ARRAY"]
    # Not by column: Arrow ends the process on a column's damaged metadata.
    packed = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
    widths = sum(max(8, leaves[at].length) for at in kept)
    limits.check_table(max(packed, about.num_rows * widths), file.name)

    def read(dictionaries: list[int], rows: int) -> pa.Table:
        parquet = pq.ParquetFile(data, metadata=about, read_dictionary=dictionaries)
        batches, size = [], 0
        for batch in parquet.reader.iter_batches(rows, range(about.num_row_groups), kept, use_threads=False):
            batch.validate(full=True)
            size += sum(map(_unpacked_size, batch.columns))
            limits.check_table(size, file.name)
            batches.append(batch)
        table = pa.Table.from_batches(batches) if batches else parquet.schema_arrow.empty_table()
        return table.replace_schema_metadata(parquet.schema_arrow.metadata)

    try:
        # As dictionaries, so that one long value in many rows is measured before it is repeated.
        return read([at for at in kept if is_text[at]], 1 << 16)
    except (OSError, pa.ArrowNotImplementedError):  # Arrow makes none of delta-encoded or some nested text.
        return read([], 1 << 6)


def _unpacked_size(column: pa.Array) -> int:
    if pa.types.is_dictionary(column.type) and not is_numeric(column.dictionary):
        return int(pc.sum(pc.binary_length(column.dictionary).take(column.indices)).as_py() or 0)
    if pa.types.is_struct(column.type):
        return sum(map(_unpacked_size, column.flatten()))
    return _unpacked_size(column.values) if pa.types.is_nested(column.type) else int(column.nbytes)


def _parquet_columns(table: pa.Table) -> list[tuple[str, Any]]:
    """With a pandas index where a CSV would have it: first, and with no heading unless it has a name."""
    index: list[tuple[str, Any]] = []
    others: list[tuple[str, Any]] = []
    for level in (table.schema.pandas_metadata or {}).get("index_columns", ()):
        # An index that counts evenly is stored as its first value and its step.
        if isinstance(level, dict) and level["name"] is not None and level["name"] not in table.column_names:
            index.append((str(level["name"]), level["start"] + level["step"] * np.arange(table.num_rows)))
    for heading, column in zip(table.column_names, table.columns, strict=True):
        if _UNNAMED_INDEX.fullmatch(heading):
            index.append(("", column))
        elif heading in BOX_OBJECTS and pa.types.is_struct(column.type):
            others += zip((field.name for field in column.type), column.flatten(), strict=True)
        else:
            others.append((heading, column))
    return index + others
