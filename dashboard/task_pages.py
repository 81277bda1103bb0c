"""What the dashboard and the commands know of a task. `metrics.project.task` lists the tasks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, NamedTuple

from dashboard.i18n.language import later
from dashboard.write_up import Cover, WriteUp
from metrics.messages import InputError, Notice
from metrics.options import Options
from metrics.project.draft import Draft
from metrics.project.work import Work

QUESTIONS = {
    "quality": later("How good is it?"),
    "faults": later("Where does it fail?"),
    "choice": later("Which to choose?"),
    "data": later("My data"),
}
"""What people come to ask. Each has at most four pages, so that the navigation keeps to ten items."""


class Page(NamedTuple):
    """The title and the sentence about it are templates."""

    title: str
    about: str
    question: str = ""
    """Among `QUESTIONS`, where the task has several pages."""
    suits: Callable[[Any], bool] | None = None
    """From the task's join: whether the data have what it needs. Otherwise no link leads to it."""


class Place(NamedTuple):
    """Where files of one role are dropped. The label and the hint are templates."""

    key: str
    role: str
    label: str
    hint: str
    example: str
    """Of what can be pasted there."""


class Sample(NamedTuple):
    label: str
    """What it shows, in a word or two."""
    title: str
    files: tuple[str, ...]
    """Within `sample_data`, with the truth first."""
    images: str | None = None
    costs: str | None = None


class TextTable(NamedTuple):
    title: str
    rows: Sequence[Sequence[str]]
    text_columns: int = 1


class Outputs(NamedTuple):
    """A result in each form that a command gives."""

    notices: Iterable[Notice]
    report: Callable[[Cover], str]
    json: Callable[[], str]
    tables: Callable[[], Iterable[TextTable]]


@dataclass(frozen=True, kw_only=True)
class TaskPages:
    about: str
    """What its models do, for the menu of tasks."""
    pages: Mapping[str, Page]
    """By their scripts in `app_pages`. The task opens on the first."""
    tips: Sequence[str] = ()
    """For the Help menu."""
    places: Sequence[Place]
    samples: Mapping[str, Sample]
    """By the URL's `sample`."""
    lasting: Sequence[str]
    """The URL's parameters that follow the visitor from page to page. Any other ends with its page."""
    marking_options: Sequence[str] = ()
    """Those that have a control on the Marking page."""
    headline: str
    """The title of the number that `scores` gives."""
    scores: Callable[[Any], Mapping[str, float]]
    """From the task's join to each model's headline number, by the default rules."""
    changes: Callable[[str, str], tuple[str, dict[str, str]]]
    """The page and the query that show what has changed from one model to another."""
    shown: Callable[[Any], tuple[Work, str] | None]
    """For a result of this task, its data and the address that shows it."""
    write_up: Callable[[Any, Options, Sequence[str]], WriteUp]
    """What the export and the summary say of a result: of the chosen models, or of all if none is."""
    outputs: Callable[[Any, Options], Outputs] | None = None
    """None for a task that has commands of its own."""
    moves: Callable[[Any, Any], Mapping[str, str | None]] = lambda before, after: {}
    """From the joins before and after an edit: the parameters that take another's value, or none."""

    @property
    def data_page(self) -> str:
        """The one that takes its files."""
        about_data = (name for name, page in self.pages.items() if page.question == "data")
        return next(about_data, next(iter(self.pages)))

    def scores_of(self, draft: Draft[Any]) -> Mapping[str, float]:
        """Empty while nothing can be scored."""
        try:
            return self.scores(draft.scored.result) if draft.scored.result else {}
        except InputError:
            return {}  # Shapes are checked when they are first scored, and the pages tell of those faults.


def pages_of(task: str) -> TaskPages:
    pages: TaskPages = import_module(f"dashboard.tasks.{task}").PAGES
    return pages
