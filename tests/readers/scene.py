"""One small scene, written in every format."""

import csv
import io
import json
import zipfile

import numpy as np

from tests.readers.loading import Upload

WIDTH, HEIGHT = 400, 200
CLASSES = ["cat", "fire door", "dog"]
IMAGES = ["a.1", "b", "c"]
OBJECTS = [
    ("a.1", "cat", 10, 20, 110, 90),
    ("a.1", "fire door", 250, 30, 290, 180),
    ("b", "dog", 120, 100, 200, 190),
    ("b", "cat", 300, 10, 380, 60),
    ("c", "dog", 4, 6, 64, 46),
]
DETECTIONS = [
    ("a.1", "cat", 12, 18, 108, 94, 0.93),
    ("a.1", "fire door", 252, 32, 292, 176, 0.81),
    ("b", "dog", 118, 104, 204, 188, 0.77),
    ("b", "dog", 302, 12, 378, 64, 0.42),
    ("c", "dog", 6, 6, 66, 48, 0.125),
]


def upload(name, content):
    if not isinstance(content, str | bytes):
        content = json.dumps(content, indent=1)
    return Upload(name, content.encode() if isinstance(content, str) else content)


def uploads(files):
    return [upload(name, content) for name, content in files.items()]


def zipped(files, name="labels.zip"):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for each in uploads(files):
            archive.writestr(each.name, each.data)
    return Upload(name, packed.getvalue())


def rows_of(dataset, side):
    """A joined side, back in the shape of OBJECTS or DETECTIONS."""
    boxes = getattr(dataset, side)
    names = [name.removesuffix(".jpg") for name in dataset.images]
    numbers = boxes.corners if side == "objects" else np.column_stack([boxes.corners, boxes.score])
    classes = [*dataset.classes, None]
    rows = zip(boxes.image, boxes.label, numbers.round(4).tolist(), strict=True)
    return sorted(((names[image], classes[label], *row) for image, label, row in rows), key=str_key)


def str_key(row):
    return row[0], row[1] or "", *row[2:]


def codes(dataset):
    return {notice.code for notice in dataset.notices}


def as_csv(header, rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *rows])
    return text.getvalue()


def xywh(box):
    return [box[0], box[1], box[2] - box[0], box[3] - box[1]]


def normalised(box):
    x, y, w, h = xywh(box)
    return [(x + w / 2) / WIDTH, (y + h / 2) / HEIGHT, w / WIDTH, h / HEIGHT]


def per_image(rows, suffix, write):
    return {
        f"{image}{suffix}": write(image, [row[1:] for row in rows if row[0] == image]) for image in IMAGES
    }


def lines(rows, write):
    return per_image(rows, ".txt", lambda _, own: "".join(" ".join(map(str, write(*r))) + "\n" for r in own))


def scored(row, key="score"):
    return {key: row[-1]} if isinstance(row[-1], float) else {}


def annotations(rows):
    return [
        {
            "image_id": IMAGES.index(row[0]) + 1,
            "category_id": CLASSES.index(row[1]) + 1,
            "bbox": xywh(row[2:6]),
        }
        | scored(row)
        for row in rows
    ]


def coco(rows):
    images = [
        {"id": at, "file_name": f"{n}.jpg", "width": WIDTH, "height": HEIGHT}
        for at, n in enumerate(IMAGES, 1)
    ]
    categories = [{"id": at, "name": name} for at, name in enumerate(CLASSES, 1)]
    return {"coco.json": {"images": images, "annotations": annotations(rows), "categories": categories}}


def table(rows):
    header = ["image", "label", "x1", "y1", "x2", "y2", "score"][: len(rows[0])]
    return {"boxes.csv": as_csv(header, [(f"{row[0]}.jpg", *row[1:]) for row in rows])}


def json_lines(rows):
    records = [{"image": row[0], "label": row[1], "xyxy": row[2:6]} | scored(row) for row in rows]
    return {"boxes.jsonl": "".join(json.dumps(record) + "\n" for record in records)}


def open_images(rows):
    header = ["ImageID", "LabelName", "Confidence", "XMin", "XMax", "YMin", "YMax", "IsGroupOf"]
    body = [
        (r[0], r[1], scored(r).get("score", 1), r[2] / WIDTH, r[4] / WIDTH, r[3] / HEIGHT, r[5] / HEIGHT, 0)
        for r in rows
    ]
    return {"boxes.csv": as_csv(header, body)}


def yolo(rows):
    files = lines(rows, lambda label, *rest: [CLASSES.index(label), *normalised(rest), *rest[4:]])
    return files | {"data.yaml": f"nc: 3\nnames: {json.dumps(CLASSES)}\n"}


def yolo_polygons(rows):
    def write(label, x1, y1, x2, y2, *score):
        points = [(x1, y1), (x2, (y1 + y2) / 2), ((x1 + x2) / 2, y2)]
        return [
            CLASSES.index(label),
            *(value for x, y in points for value in (x / WIDTH, y / HEIGHT)),
            *score,
        ]

    return lines(rows, write) | {"classes.txt": "\n".join(CLASSES)}


def text(rows):
    return lines(rows, lambda label, *rest: [label, *rest[4:], *rest[:4]])


def kitti(rows):
    return lines(
        rows, lambda label, *r: [label.replace(" ", "_"), 0, 0, -1.5, *r[:4], 1, 2, 3, 4, 5, 6, 0.1, *r[4:]]
    )


def devkit(rows):
    return {
        f"comp4_det_test_{label}.txt": "".join(
            f"{row[0]} {row[6]} {' '.join(map(str, row[2:6]))}\n" for row in rows if row[1] == label
        )
        for label in CLASSES
    }


def voc(rows):
    def write(image, own):
        objects = "".join(
            f"<object><name>{row[0]}</name><bndbox><xmin>{row[1]}</xmin><ymin>{row[2]}</ymin>"
            f"<xmax>{row[3]}</xmax><ymax>{row[4]}</ymax></bndbox>"
            + "".join(f"<score>{score}</score>" for score in row[5:])
            + "</object>\n"
            for row in own
        )
        size = f"<size><width>{WIDTH}</width><height>{HEIGHT}</height></size>"
        body = f"<filename>{image}.jpg</filename>{size}\n{objects}"
        return f'<?xml version="1.0"?>\n<annotation>{body}</annotation>'

    return per_image(rows, ".xml", write)


def cvat(rows):
    def write(image, own):
        boxes = "".join(
            f'<box label="{row[0]}" xtl="{row[1]}" ytl="{row[2]}" xbr="{row[3]}" ybr="{row[4]}">'
            + "".join(f'<attribute name="score">{score}</attribute>' for score in row[5:])
            + "</box>\n"
            for row in own
        )
        size = f'width="{WIDTH}" height="{HEIGHT}"'
        return f'<image id="{IMAGES.index(image)}" name="{image}.jpg" {size}>{boxes}</image>'

    return {"annotations.xml": f"<annotations>{''.join(per_image(rows, '', write).values())}</annotations>"}


def labelme(rows):
    def write(image, own):
        shapes = [
            {"label": r[0], "points": [r[1:3], r[3:5]], "shape_type": "rectangle"} | scored(r) for r in own
        ]
        return {"shapes": shapes, "imagePath": f"{image}.jpg", "imageWidth": WIDTH, "imageHeight": HEIGHT}

    return per_image(rows, ".json", write)


def studio_result(label, box, **more):
    percent = [100 * value / side for value, side in zip(xywh(box), (WIDTH, HEIGHT) * 2, strict=True)]
    value = (
        dict(zip(("x", "y", "width", "height"), percent, strict=True)) | {"rectanglelabels": [label]} | more
    )
    return {"original_width": WIDTH, "original_height": HEIGHT, "type": "rectanglelabels", "value": value}


def label_studio(rows):
    def write(image, own):
        results = [studio_result(row[0], row[1:5]) | scored(row) for row in own]
        key = "predictions" if scored(rows[0]) else "annotations"
        return {"data": {"image": f"/data/upload/1/0a1b2c3d-{image}.jpg"}, key: [{"result": results}]}

    return {"export.json": list(per_image(rows, "", write).values())}


def ultralytics(rows):
    records = [
        {"image_id": row[0], "file_name": f"{row[0]}.jpg", "category_id": CLASSES.index(row[1])}
        | {"bbox": xywh(row[2:6]), "score": row[6]}
        for row in rows
    ]
    return {"predictions.json": records, "classes.txt": "\n".join(CLASSES)}


BOTH_SIDES = [
    coco,
    table,
    json_lines,
    open_images,
    yolo,
    yolo_polygons,
    text,
    kitti,
    voc,
    cvat,
    labelme,
    label_studio,
]
TRUTHS = {write.__name__: write(OBJECTS) for write in BOTH_SIDES}
MODELS = {write.__name__: write(DETECTIONS) for write in [*BOTH_SIDES, devkit, ultralytics]}
SIZES = dict.fromkeys(IMAGES, (WIDTH, HEIGHT))
