"""A file as JSON, XML, lines or a table: parsed once, however many formats look at it."""

from __future__ import annotations

import io
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal
from xml.etree.ElementTree import Element

from metrics.messages import InputError
from metrics.readers.files.file import File
from metrics.readers.files.json_text import (
    first_value,
    is_json,
    is_json_lines,
    load_json,
    load_json_lines,
    load_members,
    nested_value,
)
from metrics.readers.files.sources import BINARY_TABLE_STARTS, PARQUET_START
from metrics.readers.files.text import split_lines
from metrics.readers.files.xml_text import load_xml, root_tag
from metrics.readers.tables.sheet_choice import TableWish

if TYPE_CHECKING:
    from metrics.readers.tables.table import Table

Syntax = Literal["json", "xml", "text", "table", "empty", "other"]
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xls", ".ods", ".parquet")
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson", ".odgt")
_SMALL = 1 << 16
_FEW = 8
_SAMPLED_MEMBERS = 50


def parse_files(files: Sequence[File], wish: TableWish) -> list[ParsedFile]:
    return [ParsedFile(file, wish, among=len(files)) for file in files]


class ParsedFile:
    def __init__(self, file: File, wish: TableWish, *, among: int = 1) -> None:
        self.file, self.name, self.wish, self.is_alone = file, file.name, wish, among == 1
        self.error: InputError | None = None
        """What kept a format from looking at it."""
        # Of many large files, such as LabelMe's with their photos, only one at a time is in memory.
        self._keeps = among <= _FEW or file.size < _SMALL
        self._data: bytes | None = None

    @classmethod
    def of(cls, table: Table) -> ParsedFile:
        """A table that is in memory already."""
        parsed = cls(File(table.name, table.name, 0, io.BytesIO), TableWish())
        parsed.__dict__.update(syntax="table", table=table)
        return parsed

    @cached_property
    def syntax(self) -> Syntax:
        suffix = self.file.suffix
        if not self.is_alone and suffix not in (*TABLE_SUFFIXES, *_JSON_SUFFIXES, ".txt", ".xml", ".md"):
            return "other"
        try:
            if (self.is_alone or suffix in TABLE_SUFFIXES) and self.file.read(4) in BINARY_TABLE_STARTS:
                return "table"
            data = self.data
        except InputError as error:
            self.error = error
            return "other"
        start = b"".join(data[:2000].split()) or data.strip()[:9]
        if start in (b"", b"[]", b'""'):
            return "empty"
        if suffix == ".xml" or start.startswith((b"<?xml", b"<annotation", b"<!")):
            return "xml"
        if suffix in _JSON_SUFFIXES or is_json(data):
            return "json"
        return "table" if suffix in TABLE_SUFFIXES else "text"

    @property
    def data(self) -> bytes:
        """The text as UTF-8."""
        data = self.file.utf8() if self._data is None else self._data
        self._data = data if self._keeps else None
        return data

    @cached_property
    def first_lines(self) -> list[str]:
        data = b"" if self.syntax == "table" and self.file.read(4) in BINARY_TABLE_STARTS else self.data
        lines = split_lines(data[:_SMALL].decode(errors="ignore"))
        # The last line is cut short. It is kept only where it is most of what there is to see.
        is_cut = len(data) > _SMALL and len(lines[-1]) < _SMALL // 2
        return lines[: min(20, len(lines) - is_cut)]

    @cached_property
    def root_tag(self) -> str:
        return root_tag(self.data, self.name)

    def xml(self) -> Element:
        return load_xml(self.data, self.name)

    @cached_property
    def is_json_lines(self) -> bool:
        return self.syntax == "json" and is_json_lines(self.data)

    def json(self) -> Any:
        """The whole value. JSON Lines and a table are a list of records."""
        if self.syntax == "empty":
            return []
        if self.syntax != "json":
            return self._table_records(None)
        return self.sample if self.file.size < _SMALL else self._decoded()

    @cached_property
    def sample(self) -> Any:
        """The same value, of which a large file gives only the start of each list."""
        if self.syntax != "json":
            return [] if self.syntax == "empty" else self._table_records(1)
        if self.file.size < _SMALL:
            return self._decoded()
        if self.is_json_lines or self.data[:_SMALL].lstrip().startswith(b"["):
            first = first_value(self.data)
            return self._decoded() if first is None else [first]
        members = self.members()
        filled = [key for key, raw in members.items() if len(raw) > 4 or len(members) < _SAMPLED_MEMBERS]
        return {key: self._start_of(members[key]) for key in filled[:_SAMPLED_MEMBERS]}

    def members(self) -> Mapping[str, Any]:
        """The JSON of each member of an object, not yet decoded."""
        return self._members if self._keeps else load_members(self.data, self.name)

    @cached_property
    def _members(self) -> Mapping[str, Any]:
        return load_members(self.data, self.name)

    def _start_of(self, raw: Any) -> Any:
        if len(raw) < _SMALL:
            return load_json(bytes(raw), self.name)
        opening = bytes(memoryview(raw)[:1])
        return [first_value(raw)] if opening == b"[" else {} if opening == b"{" else ""

    def _decoded(self) -> Any:
        if self.is_json_lines:
            return list(load_json_lines(self.data, self.name).values())
        return load_json(self.data, self.name)

    @cached_property
    def _parquet(self) -> Any:
        from metrics.readers.tables.parquet import read_parquet

        return read_parquet(self.file) if self.file.read(4) == PARQUET_START else None

    @property
    def parquet_metadata(self) -> Mapping[bytes, bytes]:
        return (self._parquet is not None and self._parquet.schema.metadata) or {}

    @cached_property
    def table(self) -> Table:
        from metrics.readers.tables.reading import from_arrow, read_table

        if self._parquet is not None:
            return from_arrow(self._parquet, self.name)
        return read_table(self.file, self.wish, self._data)

    def _table_records(self, most: int | None) -> list[dict[str, Any]]:
        if self._parquet is not None:
            return list(self._parquet.slice(0, most).to_pylist())
        table = self.table if most is None else self.table.head(most)
        columns = [map(nested_value, table.text(heading)) for heading in table.columns]
        return [dict(zip(table.columns, row, strict=True)) for row in zip(*columns, strict=True)]
