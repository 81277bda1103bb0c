"""What other tools make of exports. It runs in their environment, and does not import Boxscore.

It takes a JSON list of formats and paths, and writes each one's labels as an image, a class and a box.
"""

import json
import math
import sys
import tempfile
from pathlib import Path

import datumaro
import numpy as np
from label_studio_sdk.converter import Converter
from label_studio_sdk.converter.utils import convert_annotation_to_yolo_obb
from label_studio_sdk.label_interface import LabelInterface


def by_datumaro(path, format, **options):
    dataset = datumaro.Dataset.import_from(path, format, **options)
    names, labels = dataset.categories()[datumaro.AnnotationType.label], []
    for item in dataset:
        for each in item.annotations:
            if each.type.name not in ("points", "label"):
                points = _corners(each)
                box = [*points.min(axis=0), *points.max(axis=0)]
                labels.append([Path(item.id).name, names[each.label].name, list(map(float, box))])
    return labels


def _corners(shape):
    if shape.type.name == "rotated_bbox":
        return np.array(shape.as_polygon())
    left, top, width, height = shape.get_bbox()
    angle = math.radians(shape.attributes.get("rotation", 0))  # As CVAT takes it from Datumaro.
    turn = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
    offsets = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * [width / 2, height / 2]
    return offsets @ turn + [left + width / 2, top + height / 2]


def by_label_studio(path, config):
    interface, shapes = LabelInterface(config), []
    for task in json.loads(Path(path).read_bytes()):
        for annotation in task["annotations"]:
            assert interface.validate_annotation(annotation), annotation
            shapes += [each for each in annotation["result"] if each["type"] != "textarea"]
    with tempfile.TemporaryDirectory() as folder:
        Converter(config, folder, download_resources=False).convert_to_coco(path, folder, is_dir=False)
        coco = json.loads(Path(folder, "result.json").read_bytes())
    # The SDK puts a hash before each name.
    images = {each["id"]: Path(each["file_name"]).stem.rpartition("__")[2] for each in coco["images"]}
    names = {each["id"]: each["name"] for each in coco["categories"]}
    labels = []
    for each, result in zip(coco["annotations"], shapes, strict=True):
        points = np.cumsum(np.reshape(each["bbox"], (2, 2)), axis=0)
        if result["value"].get("rotation"):  # Its COCO turns percentages, which is right only on a square.
            points = np.array(convert_annotation_to_yolo_obb(result | result["value"], normalize=False))
        box = [*points.min(axis=0), *points.max(axis=0)]
        labels.append([images[each["image_id"]], names[each["category_id"]], list(map(float, box))])
    return labels


def parsed(job):
    try:
        return by_label_studio(**job) if "config" in job else by_datumaro(**job)
    except Exception as error:
        return f"{error!r} from {error.__cause__!r}"


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(
        json.dumps([parsed(each) for each in json.loads(Path(sys.argv[1]).read_text())])
    )
