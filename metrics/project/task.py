"""What a task is, and the list of them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from metrics.messages import InputError, Message, Notice
from metrics.options import Options
from metrics.project.entry import Entry
from metrics.readers.files.file import File
from metrics.readers.files.sources import Upload
from metrics.readers.recognise import Format

TASKS = {
    "detection": Message("Detection"),
    "segmentation": Message("Segmentation"),
    "classification": Message("Classification"),
    "retrieval": Message("Retrieval"),
}
"""Each has its `TASK` in `metrics.tasks`, and its `PAGES` in `dashboard.tasks`, under this name."""


class JoinedData(Protocol):
    @property
    def models(self) -> Mapping[str, Any]:
        """By name, in the order of the inputs."""

    @property
    def notices(self) -> Iterable[Notice]:
        """What reading and joining brought up."""


Joined = TypeVar("Joined", bound=JoinedData)
SavedView = Mapping[str, str | list[str]]
"""The URL's parameters."""


class Sides(NamedTuple):
    """What a task joins."""

    truth: Entry | None
    models: Sequence[Entry]
    others: Sequence[Entry]
    """The inputs beside them, such as photos."""
    shared: Mapping[str, Any]

    def named_models(self) -> dict[str, Any]:
        """For contents that have a `name`."""
        return {
            name: replace(each, name=name) for entry in self.models for name, each in entry.models.items()
        }


@dataclass(frozen=True, kw_only=True)
class Task(Generic[Joined]):
    """The loader, the drafts, the saved file and marking know a task by this record alone."""

    key: str
    formats: Sequence[Format[Any, Any]]
    roles: Mapping[str, Any]
    """The type of what is read in each role. It is saved field by field, and so is `joined`."""
    joined: type[Joined]
    unnamed: str
    """What a model is called that is no file."""

    read: Callable[[Entry, Any, Options, dict[str, Sequence[str]]], dict[str, Any]]
    """From an entry, its `Source` or value in memory, and its options, to `Entry.found`.
    It puts `Entry.choices` into the dictionary as it learns them, so that they outlast an error."""
    join: Callable[[Sides], Joined]
    evaluate: Callable[[Joined, Options, SavedView], Any]
    grader: Callable[[Any, Options, SavedView], Any]
    """From a draft with the truth, to a `marking.Grader`."""
    check: Callable[[Any], None]
    """Raises ValueError for a content or a join from a saved file whose parts do not fit together."""

    has_truth: bool = True
    """False where each model's file holds the truth too."""
    file_is_input: bool = True
    """Each file of a folder or a zip is an input of its own. Otherwise they make one together."""
    take: Callable[[Any, Sequence[Upload], str], Any] | None = None
    """Sorts dropped files into a draft, where they are not simply added."""
    looks_own: Callable[[Entry], bool] = lambda entry: True
    """False for an entry that it can read, but that looks like another task's."""
    opened: Callable[[Mapping[str, Any]], Mapping[str, Any]] = lambda options: options
    """Puts the contents of the files that options name in their place, and refuses a wrong one."""
    sorted_out: Callable[[Sequence[Any], Options], tuple[Sequence[Any], Options]] = lambda *both: both
    """Moves a file that was given among the models, and is no model, into the options."""
    finish: Callable[[Any, Sequence[Entry], Options], Any] = lambda draft, new, options: draft
    """The last word on a draft whose new models were given in one call, with one set of options."""
    without_models: Callable[[Any, Any, Options], Any] = lambda draft, source, options: draft
    """Looks for models in the truth's source, where a caller gives no other."""
    needless: Callable[[Entry], Iterable[str]] = lambda entry: ()
    """The options that would change nothing for an entry, and so get no control."""
    photos: Callable[[Joined], Iterable[File]] = lambda joined: ()
    """Those that a project saves, if it is asked to."""
    without_photos: Callable[[Joined], Iterable[Entry]] = lambda joined: ()
    """The inputs that stand in for them if it is not."""

    def __reduce__(self) -> tuple[Any, ...]:
        return task_named, (self.key,)

    def content_type(self, role: str, inner: str) -> Any:
        """A truth's file may hold models too, under their names."""
        return self.roles["model" if role == "truth" and inner else role]


def task_named(key: str) -> Task[Any]:
    """Imported on first use, so that no task waits for another's libraries."""
    if key not in TASKS:
        raise InputError(
            Message("There is no task “{name}”.", name=str(key)),
            Message("Choose among: {choices}.", choices=", ".join(TASKS)),
        )
    return import_module(f"metrics.tasks.{key}").TASK


def require(holds: object) -> None:
    """For `Task.check`."""
    if not holds:
        raise ValueError("its parts do not fit together")


def are_codes_of(codes: Any, count: int, lowest: int = 0) -> bool:
    return bool(codes.ndim == 1 and ((codes >= lowest) & (codes < count)).all())
