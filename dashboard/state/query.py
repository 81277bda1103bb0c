"""The URL's parameters: which outlast a page, which name something, and how text becomes a value."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence

from metrics.core.fields import Fields, Where, parse_where
from metrics.core.thresholds import Goal, GoalKind
from metrics.messages import InputError, Message

Query = Mapping[str, str | Sequence[str]]
"""A repeated parameter is a list."""

EVERYWHERE = ("lang", "project")
GOAL_PARAMETERS = ("goal", "target", "fp_cost", "fn_cost", "no_margin")
MATRIX_PARAMETERS = ("cells", "hide_diagonal", "matrix_classes")
EXPORT_PARAMETERS = (
    *("models", "rows", "only", "measures", "intervals", "fractions", "caption"),
    *("width", "examples", "title", "note"),
)

NAMED: dict[str, Callable[[str], Message]] = {
    **dict.fromkeys(
        ("model", "models", "baseline", "against", "classifier"),
        lambda name: Message("This link asks for the model “{name}”, which is not here.", name=name),
    ),
    **dict.fromkeys(
        ("classes", "of", "truth", "predicted", "besides"),
        lambda name: Message("This link asks for the class “{name}”, which is not here.", name=name),
    ),
    "project": lambda _: Message(
        "This link's project is not here. Its owner has deleted it, or the server did not keep it. If you "
        "saved it, drop the file on the Data page."
    ),
    "homework": lambda _: Message(
        "This link's submissions are not here. Their owner has deleted them, or the server did not keep them."
    ),
    "where": lambda name: Message("This link asks for the slice “{name}”, which is not here.", name=name),
    "run": lambda name: Message("This link asks for the run “{name}”, which is not here.", name=name),
    "image": lambda name: Message("This link asks for the image “{name}”, which is not here.", name=name),
}
"""The parameters that name a part of the data. Nothing else may be shown in that part's place."""

LARGEST = 1e9
GOAL_TARGETS: dict[GoalKind, tuple[float, float]] = {
    "f_beta": (1.0, LARGEST),
    "precision": (0.9, 1.0),
    "recall": (0.8, 1.0),
    "false_positives": (0.5, LARGEST),
}
"""The default and the largest target of each goal that has one."""
FP_COST, FN_COST = 1.0, 5.0


class NotHere(LookupError):
    """The URL names something that the data lack."""

    def __init__(self, key: str, name: str) -> None:
        self.key, self.name = key, name
        self.message = NAMED[key](name)
        super().__init__(str(self.message))


def texts(query: Query, key: str) -> list[str]:
    value = query.get(key, ())
    return [value] if isinstance(value, str) else list(value)


def text(query: Query, key: str, default: str = "") -> str:
    return (texts(query, key) or [default])[-1]


def number(query: Query, key: str, default: float, low: float, high: float) -> float:
    """Within the bounds. Anyone can edit a URL, so what is not a finite number gives the default."""
    try:
        value = float(text(query, key))
    except ValueError:
        value = default
    value = value if math.isfinite(value) else default
    # A threshold that keeps nothing lies just above the highest score.
    return value if value == math.nextafter(high, math.inf) else min(max(value, low), high)


def count(query: Query, key: str) -> int | None:
    """A whole number from 0 up, or None."""
    value = number(query, key, -1, -1, LARGEST)
    return None if value < 0 else int(value)


def number_text(value: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(value)).removesuffix(".0")


def score_range(lowest: float, highest: float) -> tuple[float, float, float]:
    """The low end, high end and step of a slider that covers these scores."""
    if not (lowest < 0 or highest > 1):
        return 0.0, 1.0, 0.01
    exponent = math.floor(math.log10(highest / 2 - lowest / 2 or abs(highest)) + math.log10(2 / 50))
    step = 10.0**exponent
    low, high = math.floor(lowest / step), math.ceil(highest / step)
    return round(low * step, -exponent), round(max(high, low + 1) * step, -exponent), step


def where_from_query(query: Query, fields: Fields) -> Where:
    """A field or a value that these data lack raises `NotHere`. Values that never meet are an empty slice."""
    wanted = list(filter(None, texts(query, "where")))
    try:
        where = parse_where(wanted)
        fields.matching(where)
    except InputError:
        raise NotHere("where", ", ".join(wanted)) from None
    return where


def goal_from_query(query: Query, kinds: Sequence[GoalKind]) -> Goal:
    kind = next((kind for kind in kinds if kind == text(query, "goal")), kinds[0])
    if kind == "cost":
        fp_cost = number(query, "fp_cost", FP_COST, 0, LARGEST)
        return Goal(kind, fp_cost=fp_cost, fn_cost=number(query, "fn_cost", FN_COST, 0, LARGEST))
    if kind not in GOAL_TARGETS:
        return Goal(kind)
    default, largest = GOAL_TARGETS[kind]
    return Goal(kind, number(query, "target", default, 0, largest), margin=text(query, "no_margin") != "true")


def goal_to_query(goal: Goal) -> dict[str, str]:
    amounts = ("fp_cost", "fn_cost") if goal.kind == "cost" else ("target",)
    margin = {} if goal.margin else {"no_margin": "true"}
    return {"goal": goal.kind, **margin} | {key: number_text(getattr(goal, key)) for key in amounts}
