"""What a student can move in a lesson. A control's key is its name in the URL."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from dashboard.lessons.drawing.nodes import Node
from dashboard.state.query import number, number_text
from metrics.core.arrays import Flags

Corners = tuple[int, int, int, int]


@dataclass(frozen=True)
class Slider:
    key: str
    label: str
    low: float
    high: float
    step: float
    default: float

    def parse(self, text: str) -> float:
        return number({self.key: text}, self.key, self.default, self.low, self.high)

    def valid(self, text: str) -> str:
        return number_text(self.parse(text))


@dataclass(frozen=True)
class Choice:
    key: str
    label: str
    options: Mapping[str, str]
    """From the value in the URL to its name. The first is the default."""
    clears: tuple[str, ...] = ()
    """The controls that start afresh with a new choice."""

    @property
    def default(self) -> str:
        return next(iter(self.options))


@dataclass(frozen=True)
class Box:
    key: str
    default: Corners
    within: tuple[int, int]

    def parse(self, text: str | None) -> Corners:
        """The default, unless the text is a box that fits: anyone can edit a URL."""
        try:
            x1, y1, x2, y2 = map(int, (text or "").split("_"))
        except ValueError:
            return self.default
        fits = 0 <= x1 < x2 <= self.within[0] and 0 <= y1 < y2 <= self.within[1]
        return (x1, y1, x2, y2) if fits else self.default

    def valid(self, text: str) -> str:
        return "_".join(map(str, self.parse(text)))


@dataclass(frozen=True)
class Mask:
    """Pixels to paint. In the URL they are a hexadecimal number, with a bit for each, row by row."""

    key: str
    size: tuple[int, int]
    replaces: str
    """The choice of ready-made masks, which holds until something is painted."""
    default: None = None

    def parse(self, text: str) -> Flags | None:
        """None, unless the text is a mask that fits: anyone can edit a URL."""
        width, height = self.size
        if not re.fullmatch("[0-9a-f]+", text) or int(text, 16).bit_length() > width * height:
            return None
        bits = f"{int(text, 16):0{width * height}b}"
        return np.array([bit == "1" for bit in bits]).reshape(height, width)

    def valid(self, text: str) -> str:
        return "" if self.parse(text) is None else f"{int(text, 16):x}"


Control = Slider | Choice | Box | Mask


@dataclass(frozen=True)
class Example:
    controls: tuple[Control, ...]
    draw: Callable[..., Node]
    """Takes each control's value under its key."""
