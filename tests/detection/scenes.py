"""Small detection problems, written by hand or drawn from a seed."""

from dataclasses import dataclass

import numpy as np

from metrics.detection.dataset import Dataset, Detections, Objects
from metrics.detection.evaluation import Evaluation
from metrics.detection.geometry.overlaps import area_of
from metrics.detection.protocols import protocol_named

A, B, Z = (0, 0, 10, 10), (20, 20, 30, 30), (50, 50, 60, 60)


@dataclass(frozen=True)
class Box:
    corners: tuple
    score: float = 1.0
    label: int = 0
    image: int = 0
    crowd: bool = False
    difficult: bool = False


@dataclass(frozen=True)
class Scene:
    objects: list
    detections: list
    images: int = 1
    classes: tuple = ("cat",)

    def dataset(self):
        def columns(boxes):
            corners = np.array([box.corners for box in boxes], dtype=float).reshape(-1, 4)
            return [column(boxes, "image", int), column(boxes, "label", int), corners, area_of(corners)]

        def column(boxes, name, kind):
            return np.array([getattr(box, name) for box in boxes], dtype=kind)

        truth = columns(self.objects)
        flags = [column(self.objects, name, bool) for name in ("crowd", "difficult")]
        return Dataset(
            images=tuple(f"{index:04}" for index in range(self.images)),
            image_sizes=np.full((self.images, 2), np.nan),
            classes=self.classes,
            truth_classes=len(self.classes),
            objects=Objects(*truth, truth[-1], *flags),
            predictions=Detections(*columns(self.detections), column(self.detections, "score", float)),
        )

    def evaluate(self, protocol="coco", max_detections=None):
        return Evaluation(self.dataset(), protocol_named(protocol, max_detections))

    def at(self, protocol="coco", iou=0.5, confidence=0.0, max_detections=None):
        return self.evaluate(protocol, max_detections).at(iou=iou, confidence=confidence)

    def as_coco(self):
        def record(box):
            x1, y1, x2, y2 = box.corners
            return {
                "image_id": box.image + 1,
                "category_id": box.label + 1,
                "bbox": [x1, y1, x2 - x1, y2 - y1],
            }

        annotations = [
            {
                **record(box),
                "id": index,
                "iscrowd": int(box.crowd),
                "area": float(area_of(np.array(box.corners))),
            }
            for index, box in enumerate(self.objects, start=1)
        ]
        truth = {
            "images": [{"id": index + 1, "file_name": f"{index}.jpg"} for index in range(self.images)],
            "categories": [{"id": index, "name": name} for index, name in enumerate(self.classes, start=1)],
            "annotations": annotations,
        }
        return truth, [{**record(box), "score": box.score} for box in self.detections]


def random_scene(seed, *, images=5, classes=3, ties=True, model=0, most_detections=5):
    """Boxes on a coarse grid, so that equal overlaps, exact thresholds and size bounds all occur."""
    random = np.random.default_rng(seed)

    def anywhere():
        corner = random.integers(0, 8, 2) * 8
        return np.array([*corner, *(corner + random.choice([8, 16, 32, 40, 96, 120], 2))])

    objects = [
        Box(tuple(anywhere().tolist()), 1.0, int(random.integers(classes)), image, *(random.random(2) < 0.1))
        for image in range(images)
        for _ in range(random.integers(0, 7))
    ]
    random = np.random.default_rng([seed, model])

    def detection(corners, label, image):
        if random.random() < 0.25:
            label = int(random.integers(classes))
        score = int(random.integers(1, 10)) / 10 if ties else random.random()
        return Box(tuple(corners.tolist()), score, label, image)

    detections = [
        detection(np.array(box.corners) + random.choice([-2, 0, 0, 2], 4), box.label, box.image)
        for box in objects
        for _ in range(random.integers(0, 3))
    ]
    for image in range(images):
        detections += [detection(anywhere(), 0, image) for _ in range(random.integers(0, most_detections))]
    shuffled = [detections[at] for at in random.permutation(len(detections))]
    return Scene(objects, shuffled, images, tuple(f"class {index}" for index in range(classes)))


def random_settings(seed):
    random = np.random.default_rng([seed, 99])
    return {
        "protocol": ("coco", "voc", "voc07")[seed % 3],
        "iou": float(random.choice([0.02, 0.05, 0.25, 0.5, 0.5, 0.6, 0.75, 0.95, 1.0])),
        "confidence": float(random.choice([0, 0, 0.3, 0.5, 0.75, 2])),
    }
