"""Made-up facts about the street scenes, with one weak spot planted among them."""

from __future__ import annotations

import numpy as np

from metrics.detection.geometry.overlaps import pair_iou
from sample_data.street_scenes import Thing

Found = tuple[int, str, list[float], float]
DISTRICTS = ("centre", "harbour", "suburb")
REAR_SCENES = 45


def describe(
    scenes: dict[int, list[Thing]], found: list[Found], random: np.random.Generator
) -> dict[int, dict[str, object]]:
    """The `rear` camera gets scenes that this detector does badly on. The rest is chance."""
    trouble = {
        number: _trouble(things, [each for each in found if each[0] == number]) + random.normal(0, 0.12)
        for number, things in scenes.items()
    }
    rear = sorted(trouble, key=trouble.__getitem__)[-REAR_SCENES:]
    return {
        number: {
            "camera": "rear" if number in rear else str(random.choice(["front", "side"])),
            "district": str(random.choice(DISTRICTS)),
            "speed_kmh": int(random.integers(61)),
        }
        for number in scenes
    }


def _trouble(things: list[Thing], found: list[Found]) -> float:
    """How far the scene's things are from each having a confident box."""
    best = [
        max(
            (score for _, label, box, score in found if label == thing.label and _fits(box, thing)), default=0
        )
        for thing in things
        if not thing.crowd
    ]
    return (len(best) - sum(best)) / (len(best) + 1)


def _fits(box: list[float], thing: Thing) -> bool:
    first, second = ([x, y, x + width, y + height] for x, y, width, height in (box, thing.box))
    return bool(pair_iou(first, second) >= 0.5)
