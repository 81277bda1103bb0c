"""For every format of every task, a function from records to its files, by name."""

import json

from tests.readers import scene
from tests.readers.scene import CLASSES, HEIGHT, IMAGES, WIDTH, as_csv, lines, normalised, per_image, xywh


def text_of(rows, between=" "):
    return "".join(between.join(map(str, row)) + "\n" for row in rows)


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


# A record of detection is (image, class, x1, y1, x2, y2, score). Within one image it lacks the first.


def class_id(row):
    return CLASSES.index(row[0])


def named(keys, values):
    return dict(zip(keys.split(), values, strict=True))


def quad(x1, y1, x2, y2):
    return x1, y1, x2, y1, x2, y2, x1, y2


def each_image(write):
    return lambda rows: per_image(rows, ".json", lambda _, own: write(own))


def each_box(write):
    return each_image(lambda own: [write(row) for row in own])


def listed(rows, write):
    return list(per_image(rows, "", write).values())


def yolo_with(numbers):
    def write(label, *rest):
        return [CLASSES.index(label), *numbers(rest[:4]), rest[4]]

    return lambda rows: lines(rows, write) | {"classes.txt": "\n".join(CLASSES)}


def fractions(numbers):
    return [value / (HEIGHT if at % 2 else WIDTH) for at, value in enumerate(numbers)]


def ndjson(rows):
    def write(image, own):
        boxes = [[class_id(row), *normalised(row[1:5])] for row in own]
        return {"type": "image", "file": f"{image}.jpg", "annotations": {"boxes": boxes}}

    about = {"type": "dataset", "task": "detect", "class_names": dict(enumerate(CLASSES))}
    return {"all.ndjson": json_lines([about, *listed(rows, write)])}


def keras(rows):
    def write(image, own):
        return [f"{image}.jpg", *(",".join(map(str, (*row[1:5], class_id(row)))) for row in own)]

    return {"_annotations.txt": text_of(listed(rows, write)), "_classes.txt": "\n".join(CLASSES)}


def datumaro(rows):
    def write(image, own):
        boxes = [
            {"type": "bbox", "label_id": class_id(r), "bbox": xywh(r[1:5]), "attributes": {"score": r[5]}}
            for r in own
        ]
        return {"id": image, "annotations": boxes}

    labels = [{"name": name} for name in CLASSES]
    return {"all.json": {"categories": {"label": {"labels": labels}}, "items": listed(rows, write)}}


def dota_results(rows):
    return {
        f"Task1_{name}.txt": text_of((row[0], row[6], *quad(*row[2:6])) for row in rows if row[1] == name)
        for name in CLASSES
    }


def mot(rows):
    boxes = ((IMAGES.index(row[0]) + 1, -1, *xywh(row[2:6]), row[6], -1, -1, -1) for row in rows)
    return {"det.txt": text_of(boxes, ",")}


def kitti_tracking(rows):
    unknown = (-1, -1, -1, -1000, -1000, -1000, -10)
    boxes = (
        (IMAGES.index(r[0]) + 1, -1, r[1].replace(" ", "_"), 0, 0, -10, *r[2:6], *unknown, r[6]) for r in rows
    )
    return {"0000.txt": text_of(boxes)}


def bdd100k(rows):
    def write(image, own):
        labels = [{"category": r[0], "score": r[5], "box2d": named("x1 y1 x2 y2", r[1:5])} for r in own]
        return {"name": f"{image}.jpg", "labels": labels}

    return {"det.json": listed(rows, write)}


def visdrone(rows):
    def write(_, own):
        return text_of(((*xywh(row[1:5]), row[5], class_id(row) + 1, -1, -1) for row in own), ",")

    return per_image(rows, ".txt", write)


def hugging_face(rows):
    def write(image, own):
        columns = [xywh(row[1:5]) for row in own], [row[0] for row in own], [row[5] for row in own]
        return {"file_name": f"{image}.jpg", "objects": named("bbox category score", columns)}

    return {"metadata.jsonl": json_lines(listed(rows, write))}


def darknet(rows):
    def box(row):
        relative = named("center_x center_y width height", normalised(row[1:5]))
        return {"name": row[0], "relative_coordinates": relative, "confidence": row[5]}

    def write(image, own):
        return {"frame_id": IMAGES.index(image), "filename": f"{image}.jpg", "objects": [*map(box, own)]}

    return {"result.json": listed(rows, write)}


def roboflow(own):
    def box(label, x1, y1, x2, y2, score):
        values = (x1 + x2) / 2, (y1 + y2) / 2, x2 - x1, y2 - y1, score, label
        return named("x y width height confidence class", values)

    return {"image": {"width": WIDTH, "height": HEIGHT}, "predictions": [box(*row) for row in own]}


def arrays(keys):
    return each_image(
        lambda own: named(keys, ([r[1:5] for r in own], [class_id(r) + 1 for r in own], [r[5] for r in own]))
    )


def supervision(rows):
    header = ["x_min", "y_min", "x_max", "y_max", "class_id", "confidence", "tracker_id", "class_name"]
    return per_image(
        rows, ".csv", lambda _, own: as_csv(header, [(*r[1:5], class_id(r), r[5], "", r[0]) for r in own])
    )


def nested(rows):
    def write(image, own):
        return {"image": image, "found": [{"label": r[0], "xyxy": r[1:5], "score": r[5]} for r in own]}

    return {"all.json": listed(rows, write)}


def by_image(name, write, pack=list):
    return lambda rows: {name: pack(listed(rows, write))}


def via(image, own):
    regions = [
        {
            "shape_attributes": {"name": "rect", **named("x y width height", xywh(row[1:5]))},
            "region_attributes": {"label": row[0], "score": row[5]},
        }
        for row in own
    ]
    return {"filename": f"{image}.jpg", "regions": regions, "file_attributes": {}}


def darwin(image, own):
    boxes = [
        {"name": r[0], "bounding_box": named("x y w h", xywh(r[1:5])), "inference": {"confidence": r[5]}}
        for r in own
    ]
    return {"item": {"name": f"{image}.jpg", "path": "/"}, "annotations": boxes}


def create_ml(image, own):
    boxes = [
        {"label": each["class"], "coordinates": each, "confidence": each["confidence"]}
        for each in roboflow(own)["predictions"]
    ]
    return {"imagefilename": f"{image}.jpg", "annotation": boxes}


def darknet_log(image, own):
    """In thousandths, since whole percents would tie."""
    line = "{}: {:.0f}%\t(left_x: {}   top_y: {}   width: {}   height: {})\n"
    boxes = "".join(line.format(row[0], 1000 * row[5], *xywh(row[1:5])) for row in own)
    return f"Enter Image Path: {image}.jpg: Predicted in 9.0 milli-seconds.\n{boxes}"


def kaggle(rows):
    def write(image, own):
        return image, " ".join(str(each) for r in own for each in (class_id(r) + 1, r[5], *r[1:5]))

    return {"submission.csv": as_csv(["image_id", "PredictionString"], listed(rows, write))}


def azure(own):
    values = [
        {"boundingBox": named("x y w h", xywh(row[1:5])), "tags": [{"name": row[0], "confidence": row[5]}]}
        for row in own
    ]
    return {"objectsResult": {"values": values}}


def gemini(row):
    x1, y1, x2, y2 = (1000 * each for each in fractions(row[1:5]))
    return {"box_2d": [y1, x1, y2, x2], "label": row[0], "confidence": row[5]}


DETECTION = {
    "via": by_image("via.json", via, lambda images: {each["filename"]: each for each in images}),
    "via-outlines": by_image("via.json", via, lambda images: {each["filename"]: each for each in images}),
    "darwin": lambda rows: per_image(rows, ".json", darwin),
    "create-ml": by_image("all.json", create_ml),
    "paddle-rotated": lambda rows: lines(rows, lambda label, *r: [label, r[4], *quad(*r[:4])]),
    "crowdhuman": by_image(
        "dump.odgt",
        lambda image, own: {"ID": image, "dtboxes": [{"box": xywh(r[1:5]), "score": r[5]} for r in own]},
        json_lines,
    ),
    "kaggle": kaggle,
    "darknet-log": by_image("result.txt", darknet_log, "".join),
    "mmpose": each_box(
        lambda r: named("keypoints keypoint_scores bbox bbox_score", ([r[1:3]], [0.5], [r[1:5]], r[5]))
    ),
    "azure": each_image(azure),
    "vision-language": each_box(gemini),
    "mot20": mot,
    "coco": scene.coco,
    "coco-results": lambda rows: {"all.json": scene.annotations(rows)},
    "yolo": scene.yolo,
    "yolo-segment": scene.yolo_polygons,
    "yolo-obb": yolo_with(lambda box: fractions(quad(*box))),
    "yolo-pose": yolo_with(lambda box: [*normalised(box), *fractions(box[:2]), 2, *fractions(box[2:]), 1]),
    "ultralytics-ndjson": ndjson,
    "keras-yolo": keras,
    "voc": scene.voc,
    "voc-results": scene.devkit,
    "cvat": scene.cvat,
    "datumaro": datumaro,
    "labelme": scene.labelme,
    "label-studio": scene.label_studio,
    "open-images": scene.open_images,
    "kitti": scene.kitti,
    "dota": lambda rows: lines(rows, lambda label, *r: [*quad(*r[:4]), label.replace(" ", "-"), 0]),
    "dota-results": dota_results,
    "mot": mot,
    "kitti-tracking": kitti_tracking,
    "bdd100k": bdd100k,
    "visdrone": visdrone,
    "retinanet": lambda rows: {"all.csv": text_of(((f"{r[0]}.jpg", *r[2:6], r[1], r[6]) for r in rows), ",")},
    "hugging-face": hugging_face,
    "ultralytics": each_box(
        lambda r: named("name class confidence box", (r[0], class_id(r), r[5], named("x1 y1 x2 y2", r[1:5])))
    ),
    "darknet": darknet,
    "darkflow": each_box(
        lambda r: named(
            "label confidence topleft bottomright", (r[0], r[5], named("x y", r[1:3]), named("x y", r[3:5]))
        )
    ),
    "mmdetection": arrays("bboxes labels scores"),
    "roboflow": each_image(roboflow),
    "supervision": supervision,
    "transformers": each_box(
        lambda r: {"score": r[5], "label": r[0], "box": named("xmin ymin xmax ymax", r[1:5])}
    ),
    "arrays": arrays("boxes labels scores"),
    "text": scene.text,
    "nested": nested,
    "table": scene.table,
}


# A record of classification is (0 or 1, the score of 1).


def answers(header, spelling):
    """The predicted label, with the confidence in it."""

    def row(truth, score):
        return spelling.format(truth), spelling.format(int(score > 0.5)), round(max(score, 1 - score), 6)

    return lambda rows: {"model.csv": as_csv(header.split(), [row(*each) for each in rows])}


CLASSIFICATION = {
    "transformers": answers("true_label label score", "LABEL_{}"),
    "fasttext": answers("true_label prediction probability", "__label__{}"),
    "pycaret": answers("target prediction_label prediction_score", "{}"),
    "table": lambda rows: {"model.csv": as_csv(["label", "score"], rows)},
}


# A record of retrieval is (query, document, rank, score).


def nested_run(rows):
    run = {}
    for query, document, _, score in rows:
        run.setdefault(query, {})[document] = score
    return {"run.json": run}


RETRIEVAL = {
    "trec-qrels": lambda rows: {"qrels.txt": text_of((q, 0, d, rank % 3) for q, d, rank, _ in rows)},
    "trec-run": lambda rows: {"run.txt": text_of((q, "Q0", *rest, "mine") for q, *rest in rows)},
    "colbert": lambda rows: {"run.tsv": text_of(rows, "\t")},
    "ms-marco": lambda rows: {"run.tsv": text_of((row[:3] for row in rows), "\t")},
    "nested-json": nested_run,
    "table": lambda rows: {"run.csv": as_csv(["query", "document", "rank", "score"], rows)},
}
