"""The definitions, one box at a time. It is slow on purpose and shares no code with the engine."""

import math

import numpy as np


def overlap(detection, target, protocol):
    pad = 0 if protocol == "coco" else 1
    (ax1, ay1, ax2, ay2), (bx1, by1, bx2, by2) = detection.corners, target.corners
    shared = max(min(ax2, bx2) - max(ax1, bx1) + pad, 0) * max(min(ay2, by2) - max(ay1, by1) + pad, 0)
    own, other = (ax2 - ax1 + pad) * (ay2 - ay1 + pad), (bx2 - bx1 + pad) * (by2 - by1 + pad)
    return shared / (own if target.crowd and protocol == "coco" else own + other - shared)


class Oracle:
    def __init__(self, scene, protocol, iou, confidence):
        self.scene, self.protocol, self.iou = scene, protocol, iou
        by_image = protocol == "coco"
        self.ranked = sorted(scene.detections, key=lambda box: (-box.score, box.image * by_image))
        self.kept = sum(box.score >= confidence for box in self.ranked)
        self.counted = [
            at for at, box in enumerate(scene.objects) if not (box.crowd or (box.difficult and not by_image))
        ]
        self.taken = {}
        self.outcomes = [self._match(rank, box) for rank, box in enumerate(self.ranked)]

    def best(self, detection, among):
        """The object with the largest overlap at or above the threshold."""
        reaching = [
            (
                overlap(detection, self.scene.objects[at], self.protocol),
                at if self.protocol == "coco" else -at,
            )
            for at in among
            if self.scene.objects[at].image == detection.image
        ]
        reaching = [pair for pair in reaching if pair[0] >= self.iou]
        return abs(max(reaching)[1]) if reaching else None

    def _match(self, rank, detection):
        own = [at for at, box in enumerate(self.scene.objects) if box.label == detection.label]
        if self.protocol == "coco":
            target = self.best(detection, [at for at in own if at in self.counted and at not in self.taken])
            if target is None:
                target = self.best(detection, [at for at in own if at not in self.counted])
        else:
            target = self.best(detection, own)
        if target is None or target in self.taken:
            return "fp"
        if target not in self.counted:
            return "ignored"
        self.taken[target] = rank
        return "tp"

    def objects_of(self, label):
        return [at for at in self.counted if self.scene.objects[at].label == label]

    def judged(self, label=None, kept=None):
        pairs = list(zip(self.ranked, self.outcomes, strict=True))[:kept]
        return [(box, end == "tp") for box, end in pairs if end != "ignored" and label in (None, box.label)]

    def ap(self, label, kept=None):
        objects = len(self.objects_of(label))
        if not objects:
            return math.nan
        points, hits = [], 0
        for seen, (_, is_hit) in enumerate(self.judged(label, kept), start=1):
            hits += is_hit
            points.append((hits / objects, hits / seen))
        steps = {
            "coco": np.linspace(0, 1, 101),
            "voc": np.arange(1, objects + 1) / objects,
            "voc07": np.arange(0, 1.1, 0.1),
        }[self.protocol]
        return np.mean([max((p for r, p in points if r >= step), default=0) for step in steps])

    def matrix(self):
        size = len(self.scene.classes)
        counts = np.zeros((size + 1, size + 1))
        left = [at for at in self.counted if self.taken.get(at, math.inf) >= self.kept]
        for box, is_hit in self.judged(kept=self.kept):
            row = box.label
            if not is_hit:
                target = self.best(box, [at for at in left if self.scene.objects[at].label != box.label])
                row = size if target is None else self.scene.objects[target].label
                left = [at for at in left if at != target]
            counts[row, box.label] += 1
        for at in left:
            counts[self.scene.objects[at].label, size] += 1
        counts[size, size] = math.nan
        return counts

    def image_samples(self):
        samples = []
        for image, label in np.ndindex(self.scene.images, len(self.scene.classes)):
            here = [
                at for at, box in enumerate(self.scene.objects) if (box.image, box.label) == (image, label)
            ]
            present = any(at in self.counted for at in here)
            if present or not here:
                scores = [box.score for box in self.ranked if (box.image, box.label) == (image, label)]
                samples.append((present, max(scores, default=-1)))
        return samples

    def image_precision(self, label):
        values = []
        for image in range(self.scene.images):
            hits = [is_hit for box, is_hit in self.judged(label, self.kept) if box.image == image]
            if hits or any(self.scene.objects[at].image == image for at in self.objects_of(label)):
                values.append(np.mean(hits) if hits else 0)
        return np.mean(values) if values else math.nan
