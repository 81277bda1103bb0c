"""Draw a laid-out street scene."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from sample_data.street_scenes import FAR_KERB, HEIGHT, NEAR_KERB, WIDTH, Thing

_OVERSAMPLING = 3
_SKIES = (
    ((126, 184, 232), (222, 238, 248)),
    ((120, 140, 200), (252, 214, 176)),
    ((170, 186, 204), (232, 236, 238)),
)
_WALLS = ("#d9b99b", "#c98f78", "#e6d7bd", "#9fb4c4", "#b9c7b0", "#cfc3cf", "#e3c57f")
_PAINTS = ("#d64541", "#2f6fbd", "#f2f2ee", "#f0b429", "#2e9c75", "#33415c", "#8a5fb5", "#e9793a")
_SKINS = ("#f3cfb0", "#dba97e", "#a9744d", "#6f4a32")
_DARK, _GLASS, _METAL = "#252a33", "#c5e3f2", "#b8bec7"


class Pen:
    """Draws inside one box, in shares of its width and height."""

    def __init__(
        self,
        draw: ImageDraw.ImageDraw,
        random: np.random.Generator,
        box: Sequence[float],
        mirrored: bool = False,
    ) -> None:
        self.draw, self.random, self.box, self.mirrored = draw, random, box, mirrored

    def inside(self, box: Sequence[float], mirrored: bool = False) -> Pen:
        """A pen for another box of the picture."""
        return Pen(self.draw, self.random, box, mirrored)

    def pick(self, colours: Sequence[str]) -> str:
        return colours[int(self.random.integers(len(colours)))]

    def block(self, colour: str, *corners: float, rounding: float = 0.0) -> None:
        self.draw.rounded_rectangle(self._bounds(corners), rounding * self.box[3] * _OVERSAMPLING, colour)

    def oval(self, colour: str, *corners: float) -> None:
        self.draw.ellipse(self._bounds(corners), colour)

    def shape(self, colour: str, *points: float) -> None:
        self.draw.polygon(self._points(points), colour)

    def stroke(self, colour: str, width: float, *points: float) -> None:
        self.draw.line(self._points(points), colour, round(width * self.box[3] * _OVERSAMPLING), "curve")

    def wheel(self, x: float, radius: float, *, solid: bool = True) -> None:
        across = radius * self.box[3] / self.box[2]
        corners = (x - across, 1 - 2 * radius, x + across, 1)
        if not solid:
            self.draw.ellipse(self._bounds(corners), None, _DARK, round(0.06 * self.box[3] * _OVERSAMPLING))
            return
        self.oval(_DARK, *corners)
        self.oval(_METAL, x - across / 2, 1 - 1.5 * radius, x + across / 2, 1 - 0.5 * radius)

    def _points(self, flat: Sequence[float]) -> list[tuple[float, float]]:
        left, top, width, height = (side * _OVERSAMPLING for side in self.box)
        pairs = zip(flat[::2], flat[1::2], strict=True)
        return [(left + (1 - x if self.mirrored else x) * width, top + y * height) for x, y in pairs]

    def _bounds(self, corners: Sequence[float]) -> list[int]:
        (x1, y1), (x2, y2) = self._points(corners)
        return [round(edge) for edge in (min(x1, x2), y1, max(x1, x2), y2)]


def draw_scene(things: Sequence[Thing], random: np.random.Generator) -> Image.Image:
    top, horizon = np.array(_SKIES[random.integers(len(_SKIES))])
    sky = top + (horizon - top) * np.minimum(np.arange(HEIGHT) / 200, 1)[:, None, None]
    picture = Image.fromarray(sky.astype(np.uint8)).resize((WIDTH * _OVERSAMPLING, HEIGHT * _OVERSAMPLING))
    pen = Pen(ImageDraw.Draw(picture, "RGBA"), random, (0, 0, 1, 1))
    _street(pen)
    for thing in things:
        x, y, width, height = thing.box
        pen.oval("#00000030", x - 1, thing.ground - 2, x + width + 1, thing.ground + 2 + width / 60)
        if thing.crowd:
            for left in np.linspace(x, x + width - 15, width // 7):
                _person(
                    pen.inside((left, y + int(random.integers(5)), 15, height - 4), random.random() < 0.5)
                )
        else:
            _DRAWERS[thing.label](pen.inside(thing.box, random.random() < 0.5))
    return picture.reduce(_OVERSAMPLING)


def _street(pen: Pen) -> None:
    random, base = pen.random, FAR_KERB - 22
    for x, y in random.uniform((0, 10), (WIDTH, 70), (3, 2)):
        pen.oval("#ffffff90", x, y, x + 90, y + 20)
        pen.oval("#ffffff90", x + 22, y - 10, x + 66, y + 16)
    left = -int(random.integers(40))
    while left < WIDTH:
        bays, floors = int(random.integers(2, 5)), int(random.integers(2, 6))
        width, roof = 26 * bays + 12, base - 30 * floors - 14
        pen.block(pen.pick(_WALLS), left, roof, left + width, base)
        pen.block("#00000028", left - 2, roof - 4, left + width + 2, roof + 2)
        for bay, floor in np.ndindex(bays, floors - 1):
            x, y = left + 12 + 26 * bay, roof + 12 + 30 * floor
            pen.block("#3a507044", x, y, x + 14, y + 17)
        pen.block("#3a507055", left + 9, base - 24, left + width - 9, base)
        pen.block(pen.pick(_PAINTS) + "80", left + 6, base - 30, left + width - 6, base - 23)
        left += width + int(random.choice([0, 0, 6, 34]))
    pen.block("#cfccc4", 0, base, WIDTH, HEIGHT)
    pen.block("#a5a39d", 0, FAR_KERB - 1, WIDTH, NEAR_KERB + 4)
    pen.block("#6c727c", 0, FAR_KERB + 2, WIDTH, NEAR_KERB)
    for y, length in ((267, 26), (304, 38)):
        for x in range(-int(random.integers(40)), WIDTH, 2 * length):
            pen.block("#ffffffa0", x, y, x + length, y + length / 14)
    for x in random.uniform(0, WIDTH, random.integers(1, 4)):
        pen.block("#7a5a40", x - 2, base - 26, x + 2, base + 4)
        pen.oval("#5c9a5f", x - 22, base - 62, x + 22, base - 20)
        pen.oval("#74b072", x - 16, base - 70, x + 14, base - 36)


def _person(pen: Pen) -> None:
    coat, skin, legs = pen.pick(_PAINTS), pen.pick(_SKINS), pen.pick((_DARK, "#3b4f73", "#6b5844"))
    pen.stroke(legs, 0.09, 0.2, 0.99, 0.45, 0.54, 0.55, 0.54, 0.76, 0.99)
    pen.stroke(coat, 0.065, 0.08, 0.54, 0.32, 0.24, 0.68, 0.24, 0.92, 0.52)
    pen.block(coat, 0.24, 0.19, 0.76, 0.58, rounding=0.06)
    pen.oval(pen.pick((_DARK, "#6b4226", "#c9a24b")), 0.26, 0, 0.74, 0.16)
    pen.oval(skin, 0.34, 0.04, 0.76, 0.2)


def _car(pen: Pen) -> None:
    paint = pen.pick(_PAINTS)
    pen.shape(paint, 0.08, 0.42, 0.22, 0, 0.62, 0, 0.8, 0.42)
    pen.shape(_GLASS, 0.15, 0.38, 0.25, 0.08, 0.6, 0.08, 0.72, 0.38)
    pen.block(paint, 0.42, 0.04, 0.45, 0.4)
    _body(pen, paint, 0.38, 0.19)


def _van(pen: Pen) -> None:
    paint = pen.pick(_PAINTS)
    pen.shape(paint, 0, 0.55, 0.02, 0, 0.72, 0, 0.9, 0.5)
    pen.shape(_GLASS, 0.56, 0.4, 0.56, 0.09, 0.7, 0.09, 0.81, 0.4)
    pen.block(_GLASS if pen.random.random() < 0.5 else "#00000020", 0.1, 0.09, 0.5, 0.4)
    _body(pen, paint, 0.44, 0.155)


def _bus(pen: Pen) -> None:
    paint = pen.pick(_PAINTS[:5])
    pen.block(paint, 0, 0, 1, 0.8, rounding=0.1)
    for left in np.arange(6) * 0.135 + 0.04:
        pen.block(_GLASS, left, 0.14, left + 0.115, 0.46, rounding=0.03)
    _body(pen, paint, 0.56, 0.13)
    pen.block(_GLASS, 0.87, 0.14, 0.96, 0.76, rounding=0.03)


def _body(pen: Pen, paint: str, top: float, wheel: float) -> None:
    pen.block(paint, 0, top, 1, 1 - wheel * 0.8, rounding=0.12)
    pen.block("#fff3b0", 0.96, top + 0.1, 1, top + 0.18)
    pen.block("#a3201c", 0, top + 0.1, 0.025, top + 0.18)
    pen.wheel(0.2, wheel)
    pen.wheel(0.77, wheel)


def _bicycle(pen: Pen) -> None:
    pen.wheel(0.21, 0.32, solid=False)
    pen.wheel(0.79, 0.32, solid=False)
    frame = (0.79, 0.68, 0.68, 0.2, 0.46, 0.7, 0.21, 0.68, 0.36, 0.24, 0.68, 0.2)
    pen.stroke(pen.pick(_PAINTS[:2]), 0.06, *frame)
    pen.stroke(_DARK, 0.05, 0.46, 0.7, 0.34, 0.12, 0.26, 0.12, 0.43, 0.12)
    pen.stroke(_DARK, 0.05, 0.68, 0.2, 0.65, 0.03, 0.76, 0.03)


def _traffic_light(pen: Pen) -> None:
    pen.block("#4a505a", 0.4, 0.9, 0.6, 3)
    pen.block(_DARK, 0, 0, 1, 1, rounding=0.1)
    lit = pen.random.integers(3)
    for lamp, colour in enumerate(("#ff4d42", "#ffc233", "#3ddc84")):
        pen.oval(colour if lamp == lit else colour + "40", 0.2, 0.07 + 0.3 * lamp, 0.8, 0.32 + 0.3 * lamp)


def _dog(pen: Pen) -> None:
    fur = pen.pick(("#a9703c", "#4b3a30", "#d9b27a"))
    pen.stroke(fur, 0.12, 0.18, 1, 0.24, 0.5, 0.62, 0.5, 0.68, 1)
    pen.stroke(fur, 0.09, 0.2, 0.42, 0.02, 0.14)
    pen.block(fur, 0.14, 0.32, 0.76, 0.68, rounding=0.16)
    pen.oval(fur, 0.62, 0.02, 0.9, 0.44)
    pen.block(fur, 0.8, 0.18, 1, 0.36, rounding=0.06)
    pen.oval(_DARK, 0.63, 0, 0.73, 0.3)


_DRAWERS = {
    "person": _person,
    "car": _car,
    "van": _van,
    "bus": _bus,
    "bicycle": _bicycle,
    "traffic light": _traffic_light,
    "dog": _dog,
}
