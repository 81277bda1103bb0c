"""Seeded COCO files of masks and keypoints."""

import json

import numpy as np
from pycocotools import mask as coco_mask

import metrics
from metrics.detection.geometry.rle import runs_of
from metrics.project import Upload

WIDE, HIGH = 230, 170
SQUARE = [10, 10, 50, 10, 50, 50, 10, 50]


def upload(name, content):
    return Upload(name, (content if isinstance(content, str) else json.dumps(content)).encode())


def document(annotations, images=1):
    return {
        "info": {},
        "images": [{"id": at, "width": WIDE, "height": HIGH} for at in range(1, images + 1)],
        "categories": [{"id": at, "name": f"c{at}"} for at in (1, 2)],
        "annotations": [{"id": at, "iscrowd": 0, **each} for at, each in enumerate(annotations, 1)],
    }


def scored(truth, found, **options):
    return metrics.evaluate(
        upload("truth.json", truth), upload("found.json", found), class_offset=0, **options
    )


def codes(result):
    return {notice.code for notice in result.notices}


def rle(points):
    made = coco_mask.frPyObjects([np.ravel(points).tolist()], HIGH, WIDE)[0]
    return {"size": made["size"], "counts": made["counts"].decode()}


def star(random, corners):
    turn = np.sort(random.uniform(0, 2 * np.pi, corners))
    reach = random.uniform(0.6, 1, (corners, 1)) * random.uniform(8, 90)
    return np.column_stack([np.cos(turn), np.sin(turn)]) * reach + random.uniform(20, 150, 2)


def scene(seed, geometry, with_boxes):
    random, objects, found = np.random.default_rng(seed), [], []
    for _ in range(40):
        points = star(random, 17).round(2)
        where = {"image_id": int(random.integers(1, 7)), "category_id": int(random.integers(1, 3))}
        box, crowd = [*points.min(axis=0), *np.ptp(points, axis=0)], int(random.random() < 0.15)
        seen = random.integers(0, 3, 17) * (random.random() < 0.8) * (1 - crowd)
        parts = [points.ravel().tolist(), *[star(random, 5).ravel().tolist()] * (random.random() < 0.2)]
        plain = {"size": [HIGH, WIDE], "counts": runs_of(rle(points)).tolist()}
        own = {"segmentation": plain if crowd else parts, "num_keypoints": int((seen > 0).sum())}
        own["keypoints"] = np.column_stack([points, seen]).ravel().tolist()
        objects.append({**where, **own, "bbox": box, "area": box[2] * box[3] * 0.6, "iscrowd": crowd})
        for _ in range(random.integers(0, 4)):
            near = points + random.normal(0, random.uniform(0.2, 5), points.shape)
            shape = {"keypoints": np.column_stack([near, np.ones(17)]).ravel().tolist()}
            shape = {"segmentation": rle(near)} if geometry == "mask" else shape
            # A stated box need not enclose the shape.
            stated = {"bbox": [box[0], box[1], box[2] * 0.8, box[3]]} if with_boxes else {}
            found.append({**where, **shape, **stated, "score": round(random.random(), 1)})
    return document(objects, 7), found
