"""Where boxes were read. It serves messages, and decides no number."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from metrics.core.arrays import Flags, Ints
from metrics.messages import Message, place


@dataclass(frozen=True, eq=False)
class Origin:
    name: str = ""
    files: Sequence[str] = ()
    file: Ints | None = None
    """Each box's index into `files`. None where all come from `name`."""
    record: Ints | None = None
    """Each box's number in its file. None for boxes that were not read."""
    counts: str = "record"
    """What `record` counts: lines, rows, objects or records."""
    format: str = ""
    """The format's key."""
    source: str = ""
    """The file, folder or zip that was given."""
    sha256: str = ""
    """Of the bytes that were read."""
    skips_invalid: bool = False
    """Whether a bad shape is left out or refused. Shapes are checked only once they are scored."""

    @classmethod
    def of_several(cls, name: str, parts: Sequence[Origin]) -> Origin:
        files = [part.files or [part.name] for part in parts]
        records = [np.asarray(part.record) for part in parts]
        file = [
            first + (np.zeros_like(record) if part.file is None else part.file)
            for part, record, first in zip(
                parts, records, accumulate(map(len, files), initial=0), strict=False
            )
        ]
        every = [each for some in files for each in some]
        return cls(name, every, np.concatenate(file), np.concatenate(records), parts[0].counts)

    def of(self, row: int) -> tuple[str, Message]:
        number = row + 1 if self.record is None else int(self.record[row])
        return self.name if self.file is None else self.files[self.file[row]], place(self.counts, number)

    def first_of(self, rows: Ints) -> dict[str, object]:
        """The `count` of these rows, and the `file` and `place` of the first, for a notice."""
        file, where = self.of(int(rows[0]))
        return {"file": file, "count": len(rows), "place": where}

    def take(self, rows: Ints | Flags) -> Origin:
        file, record = (None if each is None else each[rows] for each in (self.file, self.record))
        return replace(self, file=file, record=record)
