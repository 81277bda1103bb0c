"""Simulated videos. A model has luck of its own in each video and with each object, which lasts."""

import numpy as np

from metrics.core.arrays import expand_ranges
from metrics.detection.dataset import Dataset, Detections, Objects
from metrics.detection.evaluation import Evaluation

CLASSES = ("car", "person", "bus")
LIFETIME = 20


def luck(random, videos, models):
    """Shape (models, videos): a part that all models share, and a part of each one's own."""
    return random.normal(0, 0.5, videos) + random.normal(0, 0.4, (models, videos))


def simulate(random, lengths, skills, group_by=None):
    """An evaluation for each row of `skills`, which has a value for each video."""
    starts = np.append(0, np.cumsum(lengths))
    video = np.repeat(np.arange(len(lengths)), random.poisson((lengths + LIFETIME - 1) / 5))
    enters = random.integers(1 - LIFETIME, lengths[video])
    begin = starts[video] + np.maximum(enters, 0)
    span = starts[video] + np.minimum(enters + LIFETIME, lengths[video]) - begin
    image, track = expand_ranges(begin, span), np.repeat(np.arange(len(video)), span)
    label, hardness = random.integers(len(CLASSES), size=len(video))[track], random.normal(0, 0.7, len(video))
    corners = track[:, None] * [20.0, 0, 20, 0] + [0, 0, 10, 10]
    area, never = np.full(len(track), 100.0), np.zeros(len(track), dtype=bool)
    objects = Objects(image, label, corners, area, area, never, never, fields={"track_id": track})
    of_image = np.repeat(np.arange(len(lengths)), lengths)
    frame = tuple(map(str, range(starts[-1]))), np.full((starts[-1], 2), np.nan), CLASSES, len(CLASSES)
    results = []
    for skill in skills:
        seen = (1 + skill[video] - hardness + random.normal(0, 0.7, len(video)))[track]
        imagined = (-1 - skill[video] + random.normal(0, 1, len(video)))[track]
        logits = np.append(seen, imagined) + random.normal(0, 0.5, 2 * len(track))
        boxes = np.vstack([corners, corners + np.array([0, 50, 0, 50])])
        columns = np.tile(image, 2), np.tile(label, 2), boxes, np.tile(area, 2), 1 / (1 + np.exp(-logits))
        found = Detections(*(each[logits > -1] for each in columns))
        fields = {"video": of_image.astype(object)}
        results.append(Evaluation(Dataset(*frame, objects, found, image_fields=fields, group_by=group_by)))
    return results
