"""Three simulated detectors, each with its own character."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sample_data.street_scenes import CLASSES, HEIGHT, WIDTH, Thing, lay_out

Detection = tuple[str, list[float], float]
_LOOKALIKES = {"car": ("van", 0.4), "van": ("car", 1.5), "bus": ("van", 0.4), "dog": ("bicycle", 1.0)}


@dataclass(frozen=True)
class Detector:
    finds: float
    """The chance of finding an easy object."""
    fragility: float
    """How much of that chance a small, hidden or rare object loses."""
    slip: float
    """The spread of a box's edges, as a share of its size."""
    mix_up: float
    repeats: float
    inventions: float
    """Boxes on nothing, per image."""
    hit_score: float
    invention_score: float
    """Both are mean logits."""

    def detect(self, things: Sequence[Thing], random: np.random.Generator) -> Iterator[Detection]:
        for thing in things:
            if thing.crowd:
                x, y, width, height = thing.box
                for left in random.uniform(x, x + width - 15, 3):
                    yield "person", self._slipped((left, y + 2, 15, height - 4), 1, random), _score(0, random)
            else:
                yield from self._find(thing, random)
        for _ in range(random.poisson(self.inventions)):
            for ghost in random.permutation(np.array(lay_out(random), dtype=object))[:1]:
                label = ghost.label if random.random() < 0.95 else CLASSES[random.integers(len(CLASSES))]
                yield label, self._slipped(ghost.box, 2, random), _score(self.invention_score, random, 1.35)

    def _find(self, thing: Thing, random: np.random.Generator) -> Iterator[Detection]:
        is_small = thing.box[2] * thing.box[3] < 32**2
        hardness = 0.45 * is_small + 1.1 * (1 - thing.visible) + 0.5 * (thing.label == "dog")
        if random.random() > self.finds * (1 - self.fragility * hardness):
            return
        label, logit = thing.label, self.hit_score - 1.8 * hardness
        lookalike, likeness = _LOOKALIKES.get(label, (label, 0))
        if random.random() < self.mix_up * likeness:
            label, logit = lookalike, logit - 1.4
        yield label, self._slipped(thing.box, 1 + hardness, random), _score(logit, random)
        if random.random() < self.repeats:
            yield label, self._slipped(thing.box, 1.8, random), _score(logit - 3, random)

    def _slipped(self, box: Sequence[float], spread: float, random: np.random.Generator) -> list[float]:
        x, y, width, height = box
        shares = np.clip(random.normal(0, self.slip * spread, 4), -0.4, 0.4)
        corners = np.array([x, y, x + width, y + height]) + shares * [width, height, width, height]
        left, top, right, bottom = np.clip(corners, 0, [WIDTH, HEIGHT] * 2).round(1).tolist()
        return [left, top, round(right - left, 1), round(bottom - top, 1)]


def _score(logit: float, random: np.random.Generator, spread: float = 1.0) -> float:
    return round(float(1 / (1 + np.exp(-random.normal(logit, spread)))), 4)


DETECTORS = {
    "eager": Detector(0.99, 0.08, 0.07, 0.12, 0.18, 5.0, 2.0, -1.9),
    "careful": Detector(0.92, 0.45, 0.03, 0.07, 0.04, 1.2, 2.4, -2.5),
    "budget": Detector(0.8, 0.55, 0.1, 0.24, 0.15, 3.5, 1.1, -1.3),
}
