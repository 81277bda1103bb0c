"""Lay out synthetic street scenes: what stands where, and how much of it can be seen."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

WIDTH, HEIGHT = 640, 400
FAR_KERB, NEAR_KERB = 236, 352
CLASSES = ("person", "car", "van", "bus", "bicycle", "traffic light", "dog")

# Width and height at the nearest distance, and how many an ordinary scene holds.
_SHAPES = {
    "person": (40, 108, 2.6),
    "car": (172, 68, 1.7),
    "van": (176, 86, 0.8),
    "bus": (310, 122, 0.25),
    "bicycle": (84, 54, 0.5),
    "traffic light": (26, 64, 0.6),
    "dog": (54, 40, 0.06),
}
_VEHICLES = ("car", "van", "bus")
_LEAST_VISIBLE = 0.35


@dataclass
class Thing:
    label: str
    box: tuple[int, int, int, int]
    """x, y, width and height."""
    ground: int
    """The y at which it stands. Nearer things stand lower, and hide the rest."""
    crowd: bool = False
    visible: float = 1.0


def lay_out(random: np.random.Generator) -> list[Thing]:
    """The things of one scene, far to near. About one scene in fifteen is empty."""
    if random.random() < 0.065:
        return []
    things = [
        _place(label, random) for label, shape in _SHAPES.items() for _ in range(random.poisson(shape[2]))
    ]
    if random.random() < 0.06:
        width = int(random.integers(110, 190))
        box = (int(random.integers(WIDTH - width)), FAR_KERB - 50, width, 44)
        things.append(Thing("person", box, FAR_KERB - 6, crowd=True))
    covered = np.zeros((HEIGHT, WIDTH), dtype=bool)
    kept: list[Thing] = []
    for thing in sorted(things, key=lambda thing: -thing.ground):
        x, y, width, height = thing.box
        thing.visible = 1 - float(covered[y : y + height, x : x + width].mean())
        if thing.visible >= _LEAST_VISIBLE and not any(_collide(thing, other) for other in kept):
            covered[y : y + height, x : x + width] = True
            kept.append(thing)
    return kept[::-1]


def _place(label: str, random: np.random.Generator) -> Thing:
    if label in _VEHICLES:
        ground = int(random.choice([258, 290, 338]) + random.integers(-4, 5))
    elif random.random() < (0.75 if label == "traffic light" else 0.55):
        ground = int(random.integers(FAR_KERB - 16, FAR_KERB - 1))
    else:
        ground = int(random.integers(NEAR_KERB + 8, HEIGHT - 4))
    scale = (0.3 + 0.7 * (ground - 215) / (HEIGHT - 215)) * random.uniform(0.92, 1.12)
    width, height = (round(side * scale) for side in _SHAPES[label][:2])
    pole = 2 * height if label == "traffic light" else 0
    return Thing(label, (int(random.integers(WIDTH - width)), ground - height - pole, width, height), ground)


def _collide(first: Thing, second: Thing) -> bool:
    apart = first.box[0] >= second.box[0] + second.box[2] or second.box[0] >= first.box[0] + first.box[2]
    return not apart and abs(first.ground - second.ground) < (10 if first.label in _VEHICLES else 3)
