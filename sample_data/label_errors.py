"""Label errors of the audit's five kinds, planted in a COCO truth: for the sample and the benchmark."""

from __future__ import annotations

from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np

KINDS = ("missing", "wrong_class", "misplaced", "duplicate", "spurious")


class Planted(NamedTuple):
    kind: str
    image_id: int
    bbox: list[float]
    """Of the sound label."""
    ids: tuple[int, ...]
    """The annotations that are now wrong. Either of two twins may be blamed."""


def plant(sound: dict[str, Any], seed: int, one_in: int = 20) -> tuple[dict[str, Any], list[Planted]]:
    truth, random = deepcopy(sound), np.random.default_rng(seed)
    labels = [each for each in truth["annotations"] if not each.get("iscrowd")]
    frames = {image["id"]: (image["width"], image["height"]) for image in truth["images"]}
    classes = {each["category_id"] for each in labels}
    kinds = [kind for kind in KINDS if len(classes) > 1 or kind != "wrong_class"]
    last_id, planted = max(each["id"] for each in truth["annotations"]), []
    for turn, at in enumerate(random.permutation(len(labels))[: len(labels) // one_in]):
        kind, label = kinds[turn % len(kinds)], labels[at]
        bbox, ids = label["bbox"], [label["id"]]
        corner, size = np.array(bbox[:2], dtype=float), np.array(bbox[2:])
        if kind == "missing":
            truth["annotations"].remove(label)
            ids = []
        elif kind == "wrong_class":
            label["category_id"] = int(random.choice(sorted(classes - {label["category_id"]})))
        elif kind == "misplaced":
            corner += size * random.uniform(0.18, 0.32, 2) * random.choice([-1, 1], 2)
        else:
            label = {**label, "id": last_id + turn + 1}
            truth["annotations"].append(label)
            ids = [label["id"], *ids[: kind == "duplicate"]]
            room = np.maximum(frames[label["image_id"]] - size, 0)
            corner = (
                corner + size * random.normal(0, 0.02, 2) if kind == "duplicate" else random.uniform(0, room)
            )
        label["bbox"] = [*corner.round(1).tolist(), *bbox[2:]] if kind != "wrong_class" else bbox
        planted.append(Planted(kind, label["image_id"], bbox, tuple(ids)))
    return truth, planted
