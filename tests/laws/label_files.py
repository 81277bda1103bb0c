"""Truths as labelling tools and people write them, untidily, with the text of each label known."""

import json
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from metrics.detection.geometry.shapes import around, turned

WIDTH, HEIGHT = 640, 480
CLASSES = ("cat", "猫 & dog", "bird")
SPLITS = {"train": ("t1", "t2"), "val": ("a", "cam1.left", "cam1.right", "empty")}


class Thing(NamedTuple):
    id: int
    image: str
    label: int
    upright: np.ndarray
    degrees: float
    shape: str

    @property
    def points(self):
        x1, y1, x2, y2 = self.upright
        if self.shape == "polygon":
            return np.array([[x1, y1], [x2, y1], [x2, y2], [(x1 + x2) / 2, y2], [x1, (y1 + y2) / 2]])
        return turned(self.upright, math.radians(self.degrees))

    @property
    def corners(self):
        return around(self.points)

    @property
    def joints(self):
        x1, y1, x2, y2 = self.upright
        return [[x1 + 5, y1 + 5, 2], [0, 0, 0], [x2 - 5, y2 - 9, 2]]


def thing(random, id, image, shape, label=None):
    left, top = random.randint(60, 400), random.randint(60, 300)
    box = np.array([left, top, left + random.randint(30, 90), top + random.randint(30, 90)], dtype=float)
    degrees = random.choice([20, 65, 130, 300]) if shape == "rotated" else 0
    return Thing(id, image, id % len(CLASSES) if label is None else label, box, degrees, shape)


@dataclass
class Writer:
    """Each method gives a truth's files by path, and notes each label's text in `texts`."""

    random: object
    things: list
    shape: str

    def __post_init__(self):
        self.texts = {}

    def on(self, image):
        return [each for each in self.things if each.image == image]

    def number(self, value):
        return self.random.choice(["{:.7f}", "{:.9g}", "{:.8e}", "{:.12f}"]).format(value)

    def numbers(self, values, gap=", "):
        return gap.join(map(self.number, np.ravel(values)))

    def noted(self, thing, text):
        self.texts[thing.id] = text
        return text

    def lines(self, lines):
        return "\n".join(lines) + self.random.choice(["", "\n", "\n\n"]) * bool(lines)

    def yolo(self):
        def line(thing):
            size, (low, high) = np.array([WIDTH, HEIGHT]), thing.corners.reshape(2, 2)
            values = [*(low + high) / 2 / size, *(high - low) / size]
            if self.shape == "keypoints":
                values += [*(np.array(thing.joints) / [*size, 1]).ravel()]
            values = thing.points / size if self.shape in ("polygon", "rotated") else values
            return self.noted(thing, f"{thing.label}{gap}{self.numbers(values, gap)}")

        gap = self.random.choice([" ", "\t", "  "])
        settings = f"# mine\ntrain: images/train\nval: images/val\nnames: {json.dumps(CLASSES)}\n"
        settings += "kpt_shape: [3, 3]\nflip_idx: [2, 1, 0]\n" * (self.shape == "keypoints")
        return {"data.yaml": settings} | {
            f"labels/{split}/{image}.txt": self.lines([*map(line, self.on(image))])
            for split, images in SPLITS.items()
            for image in images
            if self.on(image) or self.random.random() < 0.5
        }

    def dota(self):
        def line(thing):
            return self.noted(
                thing, f"{self.numbers(thing.points, ' ')} {CLASSES[thing.label]} {thing.id % 2}"
            )

        return {
            f"{split}/labelTxt/{image}.txt": self.lines(
                ["imagesource:GoogleEarth", "gsd:0.10", *map(line, self.on(image))] if self.on(image) else []
            )
            for split, images in SPLITS.items()
            for image in images
        }

    def coco(self):
        def annotation(thing, images):
            x1, y1, x2, y2 = thing.upright
            more = {
                "polygon": f', "segmentation": [[{self.numbers(thing.points)}]]',
                "keypoints": f', "keypoints": [{self.numbers(thing.joints)}], "num_keypoints": 2',
                "rotated": f', "attributes": {{"occluded": false, "rotation": {thing.degrees}}}',
            }.get(self.shape, "")
            return self.noted(
                thing,
                f'{{{inner}"id": {thing.id}, "note": "a ] \\" }},", "image_id": {images.index(thing.image)}, '
                f'"category_id": {thing.label + 5}, "bbox": [{self.numbers([x1, y1, x2 - x1, y2 - y1])}], '
                f'"area": 1.5e3{more}}}',
            )

        def document(images):
            sized = {"width": WIDTH, "height": HEIGHT}
            listed = [{"id": at, "file_name": f"{name}.jpg", **sized} for at, name in enumerate(images)]
            classes = [{"id": at + 5, "name": name} for at, name in enumerate(CLASSES)]
            records = f",{space}".join(
                annotation(each, images) for each in self.things if each.image in images
            )
            return (
                f'{{"licenses": [{{"id": 1.0}}], "images": {json.dumps(listed)},\n'
                f'"annotations": [{space}{records}{space}], '
                f'"categories": {json.dumps(classes, ensure_ascii=False)}, "mine": null}}\n'
            )

        space, inner = self.random.choice([("", ""), (" ", ""), ("\n  ", "\n    ")])
        if self.random.random() < 0.5:
            return {"instances.json": document(SPLITS["val"])}
        return {f"{split}/_annotations.coco.json": document(images) for split, images in SPLITS.items()}

    def voc(self):
        def tags(names, values):
            return "".join(
                f"<{name}>{self.number(v)}</{name}>" for name, v in zip(names, values, strict=True)
            )

        def element(thing):
            place = f"<bndbox>{tags(('xmin', 'ymin', 'xmax', 'ymax'), thing.upright)}</bndbox>"
            if self.shape == "polygon":
                place += (
                    f"<polygon>{''.join(f'<pt>{tags(XY, each)}</pt>' for each in thing.points)}</polygon>"
                )
            if self.shape == "rotated" and thing.id % 2:
                angle = f"<name>rotation</name><value>{thing.degrees}</value>"
                place += f"<attributes><attribute>{angle}</attribute></attributes>"
            elif self.shape == "rotated":
                low, high = thing.upright.reshape(2, 2)
                values = [*(low + high) / 2, *(high - low), math.radians(thing.degrees)]
                place = f"<robndbox>{tags(('cx', 'cy', 'w', 'h', 'angle'), values)}</robndbox>"
            part = "<part><name>head</name><bndbox><xmin>1</xmin></bndbox></part><!-- <object> -->"
            return self.noted(thing, f"<object>{part}<name>{_xml(thing)}</name>{place}<mine/></object>")

        space = self.random.choice(["", "\n\t", "\n  "])
        size = f"<size><width>{WIDTH}</width><height>{HEIGHT}</height></size>"
        start = f"<annotation verified='yes'>{space}"
        return {
            f"{split}/{image}.xml": f"{start}<filename>{image}.jpg</filename>{size}"
            f"{''.join(space + element(each) for each in self.on(image))}\n</annotation>"
            for split, images in SPLITS.items()
            for image in images
        }

    def _cvat_shape(self, thing, said):
        def pairs(points):
            return ";".join(self.numbers(each, ",") for each in points)

        sides = zip(("xtl", "ytl", "xbr", "ybr"), thing.upright, strict=True)
        tag, place = "box", " ".join(f"{name}='{self.number(value)}'" for name, value in sides)
        if self.shape == "polygon":
            tag, place = "polygon", f'points="{pairs(thing.points)}"'
        place += f' rotation="{thing.degrees}"' * bool(thing.degrees)
        text = f'<{tag} {said} {place} group_id="{thing.id}"><attribute name="x">a &gt; b</attribute></{tag}>'
        if self.shape == "keypoints":
            joints = (
                f'<points label="{at}" outside="{int(not seen)}" points="{x},{y}"/>'
                for at, (x, y, seen) in enumerate(thing.joints)
            )
            text += f'<skeleton {said} group_id="{thing.id}">{"".join(joints)}</skeleton>'
        return text

    def cvat(self):
        def image(at, split, name):
            start = (
                f'\n  <image id="{at}" name="{name}.jpg" subset="{split}" width="{WIDTH}" height="{HEIGHT}"'
            )
            shapes = [self.noted(e, self._cvat_shape(e, f'label="{_xml(e)}"')) for e in self.on(name)]
            inner = "".join(f"\n    {each}" for each in ['<tag label="day"/>', *shapes])
            return f"{start}>{inner}\n  </image>" if shapes else f"{start}/>"

        names = [(split, name) for split, images in SPLITS.items() for name in images]
        images = "".join(image(at, *each) for at, each in enumerate(names))
        return {"annotations.xml": f'<?xml version="1.0"?>\n<annotations>{images}\n</annotations>\n'}

    def label_studio(self):
        def results(thing):
            percent, (low, high) = 100 / np.array([WIDTH, HEIGHT]), thing.upright.reshape(2, 2)
            sides = zip(
                ("x", "y", "width", "height"),
                [*thing.points[0] * percent, *(high - low) * percent],
                strict=True,
            )
            kind = "rectangle"
            place = (
                ", ".join(f'"{key}": {self.number(v)}' for key, v in sides) + f', "rotation": {thing.degrees}'
            )
            if self.shape == "polygon":
                points = ", ".join(f"[{self.numbers(each)}]" for each in thing.points * percent)
                kind, place = "polygon", f'"points": [{points}]'
            name = json.dumps([CLASSES[thing.label]], ensure_ascii=False)
            said = [(f"{kind}labels", f', "{kind}labels": {name}'), ("textarea", ', "text": ["mine"]')]
            said = [(kind, ""), ("labels", f', "labels": {name}')] if is_split else said
            size = f'"original_width": {WIDTH}, "original_height": {HEIGHT}'
            parts = (
                f'{{"id": "r{thing.id}", "type": "{type}", "from_name": "my_{type}", {size}, '
                f'"value": {{{place}{more}}}}}'
                for type, more in said
            )
            return self.noted(thing, ", ".join(parts))

        def task(at, name):
            made = f'{{"result": [{", ".join(map(results, self.on(name)))}], "lead_time": 1.50}}'
            skipped = '{"was_cancelled": true, "result": []}'
            return (
                f'{{"id": {at}, "annotations": [{made}, {skipped}], "data": {{"image": "/up/{name}.jpg"}}}}'
            )

        is_split = self.random.random() < 0.5
        return {"project.json": "[" + ",\n".join(task(*each) for each in enumerate(SPLITS["val"])) + "]"}


XY = ("x", "y")


def _xml(thing):
    return CLASSES[thing.label].replace("&", "&amp;")


def detections_of(things):
    """As COCO, with every shape that a model can give."""
    images = SPLITS["val"]

    def record(thing):
        x1, y1, x2, y2 = thing.corners.tolist()
        shapes = {
            "polygon": {"segmentation": [thing.points.ravel().tolist()]},
            "rotated": {"poly": thing.points.ravel().tolist()},
            "keypoints": {"keypoints": np.ravel(thing.joints).tolist()},
        }
        about = {"image_id": images.index(thing.image), "category_id": thing.label + 5, "score": 0.9}
        return about | {"bbox": [x1, y1, x2 - x1, y2 - y1]} | shapes.get(thing.shape, {})

    sized = {"width": WIDTH, "height": HEIGHT}
    return {
        "images": [{"id": at, "file_name": f"{name}.jpg", **sized} for at, name in enumerate(images)],
        "categories": [{"id": at + 5, "name": name} for at, name in enumerate(CLASSES)],
        "annotations": [record(each) for each in things if each.image in images],
    }
