"""What a task says of its results. Tables for a paper, figures, methods and the summary are made from it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from metrics.core.uncertainty import NO_INTERVAL, Interval
from metrics.messages import InputError, Message, Notice, Settings, examples


class Quantity(NamedTuple):
    """A column that a table may have."""

    title: str
    better: Literal[1, 0, -1] = 1
    """Whether more is better, neither, or less."""
    is_share: bool = True
    """A share may be shown in percent. Anything else is shown as it is."""


COUNTS: dict[str, Any] = {"tp": 1, "fp": -1, "fn": -1, "tn": 1}
"""Each outcome's `Quantity.better`."""


class Score(NamedTuple):
    value: float
    interval: Interval = NO_INTERVAL


class Breakdown(NamedTuple):
    """Rows that are no models, such as classes. The models are then the columns."""

    title: str
    measures: Sequence[str]
    """Those that it has, the usual one first."""
    scores: Callable[[str], Mapping[str, Mapping[str, Score]]]
    """From a measure to its scores, by row and then by model."""


class Cover(NamedTuple):
    """The user's own words at the top of a report."""

    title: str = ""
    note: str = ""


NO_COVER = Cover()


class Brief(NamedTuple):
    """The sentences of the one-page summary. Empty parts are left out."""

    recommendation: Message
    certainty: Sequence[Message]
    meaning: Sequence[Message | str]
    """What the recommended model does, in plain counts."""
    costs: Sequence[Message] = ()
    weak_spots: Sequence[Message] = ()
    cards: Callable[[], Sequence[Mapping[str, Any]]] = tuple
    """Crops of photos. Where there are none, the first two figures are shown."""
    cards_key: str = ""
    """What their colours mean, unless they show boxes."""


class Panel(NamedTuple):
    """The truth or one model on an image."""

    title: str
    shapes: Sequence[Mapping[str, Any]]
    """As `Canvas.shape` makes them, the most telling first. A `tag` is written beside its shape."""
    note: str = ""


class ExampleImage(NamedTuple):
    name: str
    size: tuple[float, float]
    photo: str | None
    """A data URL."""
    panels: Sequence[Panel]


class ExampleImages(NamedTuple):
    names: Sequence[str]
    suggested: Callable[[], Sequence[str]]
    draw: Callable[[str], ExampleImage]
    key: str
    """What the lines and colours mean."""


@dataclass(frozen=True, kw_only=True)
class WriteUp:
    """Its text is plain, and in the current language. Whatever takes time is a function."""

    title: str
    """Of the full report."""
    setting: str
    """The data and the rules in one sentence, for a caption."""
    setting_for: Callable[[Sequence[str]], str] | None = None
    """The same, without the thresholds that none of these measures depends on."""
    models: Sequence[str]
    quantities: Mapping[str, Quantity]
    """By the key of each measure."""
    usual: Sequence[str]
    """The measures of the default table, which fits one column. The models are ranked by the first."""
    costs: Sequence[str] = ()
    """The measures that the summary adds to those."""
    value: Callable[[str, str], float]
    """Of a model and a measure."""
    interval: Callable[[str, str], Interval]
    """The 95% interval of a model and a measure, or `NO_INTERVAL`."""
    breakdowns: Mapping[str, Breakdown] = field(default_factory=dict)
    figures: Mapping[str, Callable[[bool], dict[str, Any]]]
    """By the name of its file, each Plotly figure. It is told whether it has two columns' width."""
    examples: ExampleImages | None = None
    methods: Sequence[Message]
    digests: Sequence[tuple[str, str]] = ()
    """Each input's name and SHA-256. By default they are those of the draft's files."""
    brief: Callable[[], Brief]
    notices: Sequence[Notice] = ()


def chosen_among(known: Iterable[str], wanted: Sequence[str], option: str) -> list[str]:
    """Those that are wanted, in their order; all where none is."""
    names = list(known)
    for name in wanted:
        if name not in names:
            raise InputError(
                Message("“{value}” is not a value of {option}.", value=name, option=Settings(option)),
                Message("Choose among: {choices}.", choices=examples(names, 40)),
            )
    return list(dict.fromkeys(wanted)) or names
