"""Seeded, synthetic COCO files of any size, made once in the temporary folder."""

from __future__ import annotations

import json
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from metrics.core.arrays import Floats, Ints

FRAME = np.array([640, 480])


@dataclass(frozen=True)
class Workload:
    """The defaults are the size of COCO val2017. `objects` and `detections` are per image."""

    images: int = 5000
    classes: int = 80
    objects: float = 7.4
    detections: int = 100
    models: int = 1
    piled: bool = False
    """Every box lies on nearly the same spot."""

    def files(self) -> list[Path]:
        """The truth, then each model."""
        name = "-".join(map(str, ("own", *asdict(self).values())))
        folder = Path(tempfile.gettempdir(), "boxscore-workloads", name)
        if not (folder / "complete").exists():
            folder.mkdir(parents=True, exist_ok=True)
            self._write(folder)
            (folder / "complete").touch()
        return [folder / "ground_truth.json", *(folder / f"model_{at}.json" for at in range(self.models))]

    def _write(self, folder: Path) -> None:
        random = np.random.default_rng(0)
        count, total = round(self.images * self.objects), self.images * self.detections
        truth = self._scatter(random, count)
        (folder / "ground_truth.json").write_text(
            json.dumps(
                {
                    "info": {},
                    "images": [{"id": at, "width": 640, "height": 480} for at in range(1, self.images + 1)],
                    "categories": [{"id": at, "name": f"class {at}"} for at in range(1, self.classes + 1)],
                    "annotations": [
                        {
                            **row,
                            "id": at,
                            "area": float(area),
                            "iscrowd": int(at % 100 == 0 and not self.piled),
                        }
                        for at, (row, area) in enumerate(
                            zip(_records(*truth), truth[2][:, 2:].prod(axis=1), strict=True), 1
                        )
                    ],
                }
            )
        )
        for model in range(self.models):
            # Each object gets one close try; the rest are half loose tries and half clutter.
            aim = np.arange(total) % count
            is_close = np.arange(total) < count
            is_aimed = is_close | (random.random(total) < 0.5)
            image, label, box = self._scatter(random, total)
            slip = random.normal(size=(total, 4)) * np.where(is_close, 0.08 + 0.01 * model, 0.3)[:, None]
            box[is_aimed] = np.abs(truth[2][aim] + slip * np.tile(truth[2][aim, 2:], 2))[is_aimed]
            image[is_aimed] = truth[0][aim[is_aimed]]
            label = np.where(
                is_aimed & (random.random(total) < np.where(is_close, 0.9, 0.5)), truth[1][aim], label
            )
            scores = (random.random(total) ** np.where(is_close, 0.5, 6)).round(3).tolist()
            rows = [
                {**row, "score": score}
                for row, score in zip(_records(image, label, box), scores, strict=True)
            ]
            (folder / f"model_{model}.json").write_text(json.dumps(rows))

    def _scatter(self, random: np.random.Generator, count: int) -> tuple[Ints, Ints, Floats]:
        label = np.floor((self.classes + 1) ** random.random(count)).astype(int)
        size = np.minimum(random.lognormal(4, 0.7, (count, 2)), FRAME)
        box = np.hstack([random.uniform(0, FRAME - size), size])
        if self.piled:
            box = 200 + random.normal(0, 3, (count, 4))
        return random.integers(1, self.images + 1, count), label, box


def _records(image: Ints, label: Ints, box: Floats) -> list[dict[str, object]]:
    columns = zip(image.tolist(), label.tolist(), box.round(2).tolist(), strict=True)
    return [dict(zip(("image_id", "category_id", "bbox"), row, strict=True)) for row in columns]


STANDARD = Workload()
STRESS = {
    "ten times the size": Workload(images=50_000),
    "dense shelves": Workload(images=500, classes=1, objects=150, detections=300),
    "1,200 classes": Workload(classes=1200),
    "5,000 piled boxes": Workload(images=1, classes=1, objects=5000, detections=5000, piled=True),
}
