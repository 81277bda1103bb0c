"""What a caller may give as one input: files, a saved project, values in memory, or what was read before."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from metrics.messages import InputError, Message
from metrics.options import Options
from metrics.project.draft import Draft
from metrics.project.entry import Entry, leaves_of
from metrics.project.naming import path_parts
from metrics.project.saved.file import is_project, open_work
from metrics.project.task import Task
from metrics.project.work import Work
from metrics.readers.files.file import File
from metrics.readers.files.sources import Source, Upload, open_source


@dataclass(frozen=True, eq=False)
class Given:
    """An input that is opened, and not yet read. A file is opened once, since it may be a pipe."""

    value: Any
    """A `Source`, or a value in memory."""
    saved: Work | None = None
    name: str = ""
    """What its model is to be called."""

    @classmethod
    def of(cls, value: Any, encoding: str | None, *, is_truth: bool = False) -> Given:
        if isinstance(value, Given):
            return value
        if is_truth and isinstance(value, str | os.PathLike) and Path(value).suffix in (".yaml", ".yml"):
            return cls(_data_set_of(Path(value), encoding))
        parts = value if isinstance(value, list | tuple) and value else [value]
        if not all(
            isinstance(each, str | os.PathLike | Upload | File | Source) or _is_stream(each) for each in parts
        ):
            return cls(value)
        source = open_source(value, encoding)
        return cls(source, open_work(source) if is_project(source) else None)

    @classmethod
    def ahead(cls, value: Any, encoding: str | None) -> Any:
        """Start to fetch a JSON file on another core. If it cannot be opened, the loader says so later."""
        if isinstance(value, str | os.PathLike) and Path(value).suffix == ".json" and os.path.isfile(value):
            with suppress(InputError):
                value = cls.of(value, encoding)
                value.value.only_file().read_ahead()
        return value

    def draft(self, task: Task[Any]) -> Draft[Any]:
        """Of a saved project."""
        assert self.saved
        if task.key not in self.saved.drafts:
            raise InputError(
                Message("The project holds no data for this task."),
                Message("It holds: {tasks}.", tasks=", ".join(self.saved.drafts)),
                file=self.value.name,
            )
        return self.saved.drafts[task.key]

    def entries(self, task: Task[Any], role: str, options: dict[str, Any]) -> Iterator[tuple[Entry, Any]]:
        """Each with what is to be read for it, or with None where it is read already."""
        value = self.value
        if self.saved:
            draft = self.draft(task)
            left_out = draft.scored.waiting if draft.scored.result else ()
            entries = [each for each in draft.in_use if each.role == role and each not in left_out]
            if not entries:
                raise self.lacks_truth() if role == "truth" else nothing_to_score(self.path)
            yield from ((replace(each, options={**each.options, **options}), None) for each in entries)
        elif role in ("truth", "model") and isinstance(value, task.roles[role]):
            own = getattr(value, "options", Options()).of("each side", "both sides", "model", "truth")
            name = self.path or getattr(value, "name", role)
            names = {"": name} if role == "model" and not self.path else {}
            if hasattr(value, "options"):
                value = replace(value, options=Options())
            else:
                Entry(name, role).refuse_to_read_again(options)
            yield _entry(name, role, {**own, **options}, found={"": value}, names=names), None
        elif not isinstance(value, Source):
            yield (
                Entry(task.unnamed if role == "model" else role, role, options=options, is_confirmed=True),
                value,
            )
        else:
            is_split = task.file_is_input and role == "model" and len(value.files) > 1
            for source in [Source(file.name, (file,)) for file in value.files] if is_split else [value]:
                yield _entry(source.name, role, options, files=leaves_of(source)), source

    @property
    def path(self) -> str:
        """As it was given. Empty for values that no file held."""
        origin = getattr(self.value, "origin", None)
        return self.value.name if isinstance(self.value, Source) else getattr(origin, "source", "")

    def lacks_truth(self) -> InputError:
        return InputError(
            Message("It has no ground truth yet."), Message("Add one on the Data page."), file=self.path
        )

    def shared_options(self) -> dict[str, Any]:
        """Those that were given when it was read, as to `read_truth`."""
        options = getattr(self.value, "options", None)
        return options.of("project") if isinstance(options, Options) else {}


def nothing_to_score(file: str = "") -> InputError:
    return InputError(
        Message("There is no model to score."), Message("Give at least one model's file."), file=file or None
    )


def _entry(path: str, role: str, options: dict[str, Any], **known: Any) -> Entry:
    *folders, name = path_parts(os.path.abspath(path) if os.path.lexists(path) else path)
    return Entry(name, role, options=options, folders=tuple(folders), is_confirmed=True, **known)


def _is_stream(value: Any) -> bool:
    return hasattr(value, "readline") and hasattr(value, "read")


def _data_set_of(path: Path, encoding: str | None) -> Source:
    """A data.yaml stands for the folder that it lies in, less any other data.yaml there."""
    own, folder = open_source(path, encoding).only_file(), open_source(path.parent, encoding)
    return replace(
        folder, name=own.name, files=(own, *(each for each in folder.files if each.suffix == ".txt"))
    )
