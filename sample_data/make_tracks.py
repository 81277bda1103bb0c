"""The synthetic tracking sample: people crossing a square, and two simulated trackers, in MOT's layout."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

SEED, VIDEOS, FRAMES, PEOPLE = 5, 6, 50, 8
WIDTH, HEIGHT, HORIZON = 480, 270, 70
PILLAR = (222, 258)
_COATS = ("#d64541", "#2f6fbd", "#f2f2ee", "#f0b429", "#2e9c75", "#33415c", "#8a5fb5", "#e9793a")
Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Person:
    start: float
    speed: float
    feet: float

    def box(self, frame: int) -> Box:
        """Left, top, width and height. The nearer are larger."""
        height = 0.5 * (self.feet - HORIZON) + 18
        return self.start + self.speed * frame, self.feet - height, 0.4 * height, height

    def sightings(self) -> Iterator[tuple[int, Box, float]]:
        """Each frame that it is wholly in, with the share that the pillar leaves in sight."""
        for frame in range(1, FRAMES + 1):
            left, _, width, _ = box = self.box(frame)
            hidden = max(min(left + width, PILLAR[1]) - max(left, PILLAR[0]), 0)
            if 0 <= left <= WIDTH - width:
                yield frame, box, 1 - hidden / width


@dataclass(frozen=True)
class Tracker:
    least_height: float
    least_visibility: float
    forgets: float
    """The chance, in each frame, of giving someone a new id."""
    remembers: bool
    """Whether it keeps an id while its owner is hidden."""
    ghosts: int


TRACKERS = {
    "finder": Tracker(least_height=0, least_visibility=0.2, forgets=0.04, remembers=False, ghosts=1),
    "follower": Tracker(least_height=45, least_visibility=0.7, forgets=0, remembers=True, ghosts=0),
}


def write(folder: Path) -> None:
    random = np.random.default_rng(SEED)
    for video in (f"square{number}" for number in range(1, VIDEOS + 1)):
        people = [
            Person(random.uniform(0, WIDTH), random.choice([-1, 1]) * random.uniform(2, 4.5), feet)
            for feet in np.sort(random.uniform(HORIZON + 15, HEIGHT - 8, PEOPLE)).tolist()
        ]
        rows = [
            (frame, track, *box, 1, 1, visible)
            for track, person in enumerate(people, 1)
            for frame, box, visible in person.sightings()
        ]
        _write_rows(folder / "truth" / video / "gt" / "gt.txt", rows)
        about = f"[Sequence]\nname={video}\nseqLength={FRAMES}\nimWidth={WIDTH}\nimHeight={HEIGHT}\n"
        (folder / "truth" / video / "seqinfo.ini").write_text(about, encoding="utf-8")
        (photos := folder / "truth" / video / "img1").mkdir(exist_ok=True)
        for frame in range(1, FRAMES + 1):
            _draw(people, frame).save(photos / f"{frame:06}.png", optimize=True)
        for name, tracker in TRACKERS.items():
            _write_rows(folder / name / f"{video}.txt", _follow(tracker, people, random))


def _follow(
    tracker: Tracker, people: list[Person], random: np.random.Generator
) -> Iterator[tuple[float, ...]]:
    ids = count(1)
    for person in people:
        track, last = 0, -1
        for frame, box, visible in person.sightings():
            if box[3] < tracker.least_height or visible < tracker.least_visibility:
                continue
            was_lost = last < frame - 1 and not tracker.remembers
            if not track or was_lost or random.random() < tracker.forgets:
                track = next(ids)
            last, score = frame, np.clip(0.35 + 0.6 * visible + random.normal(0, 0.08), 0.1, 0.99)
            yield frame, track, *(box + random.normal(0, 0.025, 4) * np.tile(box[2:], 2)), score, -1, -1, -1
    for _ in range(tracker.ghosts):
        shadow, track = Person(random.uniform(20, WIDTH - 60), 0, random.uniform(120, 240)), next(ids)
        first = int(random.integers(1, 30))
        for frame in range(first, first + int(random.integers(4, 20))):
            yield frame, track, *shadow.box(frame), random.uniform(0.15, 0.5), -1, -1, -1


def _draw(people: list[Person], frame: int) -> Image.Image:
    picture = Image.new("P", (WIDTH, HEIGHT), "#b9b4a8")
    pen = ImageDraw.Draw(picture)
    pen.rectangle((0, 0, WIDTH, HORIZON), "#c98f78")
    for window in range(14, WIDTH, 52):
        pen.rectangle((window, 16, window + 26, 48), "#c5e3f2")
    for person, coat in zip(people, _COATS, strict=True):
        left, top, width, height = person.box(frame)
        middle, stride = left + width / 2, width * 0.35 * np.sin(frame * person.speed / 5)
        for foot in (middle - stride, middle + stride):
            pen.line((middle, top + 0.55 * height, foot, top + height), "#252a33", round(width / 4))
        pen.rounded_rectangle((left, top + 0.2 * height, left + width, top + 0.62 * height), width / 4, coat)
        pen.ellipse((middle - 0.1 * height, top, middle + 0.1 * height, top + 0.2 * height), "#dba97e")
    pen.rectangle((PILLAR[0], 0, PILLAR[1], HEIGHT), "#7d8794")
    return picture


def _write_rows(path: Path, rows: Iterable[tuple[float, ...]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (",".join(f"{round(float(each), 2):g}" for each in row) + "\n" for row in sorted(rows))
    path.write_text("".join(lines), encoding="utf-8")
