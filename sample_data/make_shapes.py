"""Three small synthetic samples: plants with masks, a harbour with rotated boxes, and people with keypoints.

Each has two simulated models. The first draws good shapes. The second finds more objects and places
them as well, so that its boxes look better, but gets their shapes wrong.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from hotcoco import mask as coco
from numpy.random import Generator
from PIL import Image, ImageDraw

from metrics.core.arrays import Floats
from metrics.detection.geometry.keypoints import COCO_NAMES, COCO_SIGMAS, COCO_SKELETON
from metrics.detection.geometry.shapes import around

SEED, SCENES, WIDTH, HEIGHT = 11, 30, 400, 300
RECALLS = (0.85, 0.96)


class Thing(NamedTuple):
    image: int
    label: str
    points: Floats
    score: float = 1.0


class Subject(NamedTuple):
    colours: dict[str, str]
    """Of each class."""
    ground: str
    models: tuple[str, str]
    make: Callable[[str, Generator], Floats]
    """A thing's points about the origin."""
    spoil: Callable[[Floats, Generator], Floats]
    """The second model's typical mistake."""
    slip: Floats | float
    """The first model's error at each point, in pixels."""


def _turned(points: Floats, angle: float) -> Floats:
    centre, cos, sin = points.mean(axis=0), np.cos(angle), np.sin(angle)
    return centre + (points - centre) @ np.array([[cos, sin], [-sin, cos]])


def _plant(label: str, random: Generator) -> Floats:
    turn = np.linspace(0, 2 * np.pi, 30, endpoint=False)
    x, y = np.cos(turn), np.sin(turn)
    if label == "flower":
        x, y = np.array([x, y]) * (0.7 + 0.3 * np.cos(5 * turn))
    else:
        y = 0.5 * y * np.abs(y) ** 0.4 if label == "leaf" else 0.2 * y + 0.7 * x**2 - 0.35
    return _turned(np.column_stack([x, y]) * random.uniform(22, 58), random.uniform(0, 2 * np.pi))


def _rounded_off(points: Floats, random: Generator) -> Floats:
    """Towards the ellipse that fills its box, as a mask of low resolution is."""
    low, high = around(points).reshape(2, 2)
    first = np.arctan2(*(points[0] - (low + high) / 2)[::-1])
    turn = first + np.linspace(0, 2 * np.pi, len(points), endpoint=False)
    ellipse = (low + high) / 2 + np.column_stack([np.cos(turn), np.sin(turn)]) * (high - low) / 2
    mixed = points + random.uniform(0.2, 1) * (ellipse - points)
    return low + (mixed - mixed.min(axis=0)) / np.ptp(mixed, axis=0) * (high - low)


def _vessel(label: str, random: Generator) -> Floats:
    size = np.array({"ship": (52, 10), "barge": (36, 15), "boat": (19, 7)}[label]) * random.uniform(0.8, 1.15)
    return _turned(np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * size, random.uniform(0, np.pi))


def _misturned(points: Floats, random: Generator) -> Floats:
    """A little off; and now and then mirrored, which leaves the upright box as it was."""
    if random.random() < 0.2:
        return (points * [-1, 1] + [2 * points[:, 0].mean(), 0])[::-1]
    return _turned(points, random.normal(0, 0.08))


def _person(_: str, random: Generator) -> Floats:
    points = np.zeros((17, 2))
    points[:5] = [(0, -40), (2.5, -43), (-2.5, -43), (6, -41), (-6, -41)]
    points[[5, 6, 11, 12]] = [(10, -28), (-10, -28), (7, 4), (-7, 4)]
    for joint, length, swing in ((5, 16, 2.2), (6, 16, -2.2), (11, 22, 0.6), (12, 22, -0.6)):
        angle = random.uniform(0.1, 1) * swing
        for limb in (joint, joint + 2):
            points[limb + 2] = points[limb] + length * np.array([np.sin(angle), np.cos(angle)])
            angle += random.normal(0, 0.25 * abs(swing))
    return _turned(points * random.uniform(0.8, 1.4), random.normal(0, 0.1))


def _sides_swapped(points: Floats, random: Generator) -> Floats:
    other_side = np.array([0, *(at + 1 if at % 2 else at - 1 for at in range(1, 17))])
    swapped = random.choice([0, 9, 13], p=[0.2, 0.4, 0.4]) if random.random() < 0.6 else 17
    return np.concatenate([points[:swapped], points[other_side[swapped:]]])


SUBJECTS = {
    "masks": Subject(
        {"leaf": "#5c9a4d", "flower": "#e6a5c3", "pod": "#d9c55b"},
        "#4a3f35",
        ("fine", "coarse"),
        _plant,
        _rounded_off,
        0.7,
    ),
    "rotated": Subject(
        {"ship": "#d8dde2", "barge": "#a9764f", "boat": "#f1e3b0"},
        "#2b4c63",
        ("steady", "askew"),
        _vessel,
        _misturned,
        0.9,
    ),
    "keypoints": Subject(
        {"person": "#7f8a99"},
        "#e4e0d6",
        ("sharp", "mirrored"),
        _person,
        _sides_swapped,
        42 * COCO_SIGMAS[:, None],
    ),
}


def write(folder: Path, *, draw: bool = True) -> None:
    for number, (name, subject) in enumerate(SUBJECTS.items()):
        random, own = np.random.default_rng([SEED, number]), folder / name
        (own / "images").mkdir(parents=True, exist_ok=True)
        truth = [thing for image in range(1, SCENES + 1) for thing in _scene(subject, image, random)]
        found = {model: list(_detect(subject, truth, at, random)) for at, model in enumerate(subject.models)}
        if name == "rotated":
            _write_dota(own, truth, found)
        else:
            _write_coco(own, subject, truth, found)
        for image in range(1, SCENES + 1) if draw else ():
            _draw(subject, [each for each in truth if each.image == image]).save(
                own / "images" / f"{image:02}.png", optimize=True
            )


def _scene(subject: Subject, image: int, random: Generator) -> Iterator[Thing]:
    for cell in random.choice(6, random.integers(2, 6), replace=False):
        label = str(random.choice(list(subject.colours)))
        centre = (np.array([cell % 3, cell // 3]) + 0.5) * [WIDTH / 3, HEIGHT / 2] + random.uniform(-7, 7, 2)
        yield Thing(image, label, (subject.make(label, random) + centre).clip(0, [WIDTH, HEIGHT]).round(1))


def _detect(subject: Subject, truth: list[Thing], model: int, random: Generator) -> Iterator[Thing]:
    for thing in truth:
        if random.random() < RECALLS[model]:
            care = random.uniform(0.5, 1.6)
            points = subject.spoil(thing.points, random) if model else thing.points
            points = points + care * (
                subject.slip * random.normal(size=points.shape) + random.normal(0, 0.9, 2)
            )
            points = points.clip(0, [WIDTH, HEIGHT])
            label = str(random.choice(list(subject.colours))) if random.random() < 0.07 else thing.label
            yield Thing(thing.image, label, points.round(1), round(random.uniform(0.6, 1.1) - 0.25 * care, 4))
        if random.random() < 0.15:
            phantom = next(_scene(subject, thing.image, random))
            yield phantom._replace(score=round(random.uniform(0.05, 0.55), 4))


def _write_coco(folder: Path, subject: Subject, truth: list[Thing], found: dict[str, list[Thing]]) -> None:
    ids, is_pose = {name: at for at, name in enumerate(subject.colours, 1)}, "person" in subject.colours

    def record(thing: Thing, is_truth: bool) -> dict[str, Any]:
        flat, (low, high) = thing.points.ravel().tolist(), around(thing.points).reshape(2, 2)
        shape: dict[str, Any] = {"segmentation": [flat]}
        if is_pose:
            shape = {"keypoints": [value for x, y in thing.points.tolist() for value in (x, y, 2)]}
        elif not is_truth:
            rle = coco.frPyObjects([flat], HEIGHT, WIDTH)[0]
            shape = {"segmentation": {"size": rle["size"], "counts": rle["counts"].decode()}}
        more = {"bbox": np.append(low, high - low).round(1).tolist()} if is_truth else {"score": thing.score}
        return {"image_id": thing.image, "category_id": ids[thing.label], **shape, **more}

    joints = {"keypoints": COCO_NAMES, "skeleton": (np.array(COCO_SKELETON) + 1).tolist()} if is_pose else {}
    files: dict[str, object] = {name: [record(each, False) for each in own] for name, own in found.items()}
    files["ground_truth"] = {
        "info": {"description": "Synthetic scenes, drawn by Boxscore's sample script"},
        "images": [
            {"id": n, "file_name": f"{n:02}.png", "width": WIDTH, "height": HEIGHT}
            for n in range(1, SCENES + 1)
        ],
        "categories": [{"id": at, "name": name, **joints} for name, at in ids.items()],
        "annotations": [{"id": at, **record(thing, True)} for at, thing in enumerate(truth, 1)],
    }
    for name, content in files.items():
        (folder / f"{name}.json").write_text(
            json.dumps(content, separators=(",", ":")) + "\n", encoding="utf-8"
        )


def _write_dota(folder: Path, truth: list[Thing], found: dict[str, list[Thing]]) -> None:
    files: dict[Path, list[list[object]]] = {}
    for thing in truth:
        row = [*thing.points.ravel().tolist(), thing.label, 0]
        files.setdefault(folder / "labelTxt" / f"{thing.image:02}.txt", []).append(row)
    for model, things in found.items():
        for thing in things:
            row = [f"{thing.image:02}", thing.score, *thing.points.ravel().tolist()]
            files.setdefault(folder / model / f"Task1_{thing.label}.txt", []).append(row)
    for path, rows in files.items():
        path.parent.mkdir(exist_ok=True)
        path.write_text("".join(" ".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")


def _draw(subject: Subject, things: list[Thing]) -> Image.Image:
    picture = Image.new("RGB", (2 * WIDTH, 2 * HEIGHT), subject.ground)
    pen = ImageDraw.Draw(picture)
    for thing in things:
        points, colour = 2 * thing.points, subject.colours[thing.label]
        if thing.label == "person":
            girth = np.hypot(*(points[5] - points[6])) * 0.4
            pen.polygon(points[[5, 6, 12, 11]].ravel().tolist(), colour)
            for bone in COCO_SKELETON[7:]:
                pen.line(points[list(bone)].ravel().tolist(), colour, round(girth))
            for at in (0, *range(5, 17)):
                pen.circle(points[at].tolist(), girth * (0.5 if at else 1.1), colour)
        elif len(points) == 4:
            a, b, c, d = points
            pen.polygon(np.ravel([a, 0.2 * a + 0.8 * b, (b + c) / 2, 0.2 * d + 0.8 * c, d]).tolist(), colour)
        else:
            pen.polygon(points.ravel().tolist(), colour)
    return picture.reduce(2).quantize(8)
