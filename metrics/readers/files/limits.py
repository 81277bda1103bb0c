"""How much input is accepted. Each limit is checked before the memory is spent."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from metrics.messages import InputError, Message

FILE_BYTES = 1 << 30
UNPACKED_BYTES = 4 << 30
FILES = 500_000
ROWS = 50_000_000
CELLS = 100_000_000
CLASSES = 20_000
MODELS = 50
NESTING = 64
PIXELS = 200_000_000


def _refuse(problem: Message, file: str | None) -> InputError:
    return InputError(problem, Message("Score a part of the data at a time."), file=file)


def check_bytes(size: int, file: str) -> None:
    if size > FILE_BYTES:
        raise _refuse(Message("It is larger than the limit of 1 GB a file."), file)


def check_unpacked(size: int, files: int, file: str) -> None:
    if size > UNPACKED_BYTES:
        raise _refuse(Message("It unpacks to more than the limit of 4 GB."), file)
    if files > FILES:
        raise _refuse(Message("It holds more than the limit of {limit:,} files.", limit=FILES), file)


def check_rows(count: int, file: str | None) -> None:
    if count > ROWS:
        raise _refuse(Message("It holds more than the limit of {limit:,} boxes or rows.", limit=ROWS), file)


def check_table(size: int, file: str) -> None:
    if size > FILE_BYTES:
        raise _refuse(Message("Its table unpacks to more than the limit of 1 GB."), file)


def check_cells(count: int, file: str) -> None:
    if count > CELLS:
        raise InputError(
            Message("Its sheet spans more than the limit of {limit:,} cells.", limit=CELLS),
            Message("Delete the cells far outside the table, or save it as CSV."),
            file=file,
        )


def check_classes(count: int, file: str | None) -> None:
    if count > CLASSES:
        raise InputError(
            Message("It has more than the limit of {limit:,} classes.", limit=CLASSES),
            Message("Check that the class column holds classes, and not ids or scores."),
            file=file,
        )


def check_models(count: int, file: str) -> None:
    if count > MODELS:
        raise _refuse(Message("It holds more than the limit of {limit} models.", limit=MODELS), file)


def too_deep(file: str) -> InputError:
    return InputError(
        Message("It is nested deeper than the limit of {limit} levels.", limit=NESTING),
        Message("Export it again from the tool that made it."),
        file=file,
    )


def too_many_pixels(file: str) -> InputError:
    return InputError(
        Message("The image is larger than the limit of 200 megapixels."),
        Message("Leave it out, and give its size with --image-sizes."),
        file=file,
    )


def out_of_memory(file: str | None) -> InputError:
    return _refuse(Message("It does not fit in this machine's memory."), file)


@contextmanager
def within_memory(file: str | None) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise out_of_memory(file) from None
