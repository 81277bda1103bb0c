"""The synthetic segmentation samples: villages in five classes, and ponds with probabilities."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import shapely
from PIL import Image, ImageDraw
from scipy import ndimage

from metrics.core.arrays import Floats, Ints

SEED, VILLAGES, PONDS = 11, 30, 16
WIDTH, HEIGHT = 192, 144
CLASSES = ("background", "road", "building", "tree", "car")
_LOOKS = np.array([(198, 188, 164), (128, 126, 122), (112, 96, 110), (52, 98, 58), (226, 226, 232)])
_WATER = np.array([70, 110, 140])


def write(folder: Path) -> None:
    random = np.random.default_rng(SEED)
    for number in range(1, VILLAGES + 1):
        _write_village(folder / "villages", f"village_{number:02}", random)
    for number in range(1, PONDS + 1):
        _write_pond(folder / "ponds", f"pond_{number:02}", random)
    (folder / "villages/truth/classes.txt").write_text("\n".join(CLASSES) + "\n")
    (folder / "ponds/truth/classes.txt").write_text("land\npond\n")


def _write_village(folder: Path, name: str, random: np.random.Generator) -> None:
    truth = _village(random)
    _save(_photo(_LOOKS[truth], random), folder / "images" / f"{name}.jpg")
    _save(truth, folder / "truth" / f"{name}_mask.png")
    difficulty = random.uniform(0.6, 1.4)
    # One keeps small things and has ragged patches. The other is steady, and blurs cars away.
    for model, blur, noise, patch in (("detailed", 0.8, 0.3, 4), ("smooth", 2.6, 0.13, 9)):
        shares = [ndimage.gaussian_filter((truth == at) * 1.0, blur) for at in range(len(CLASSES))]
        scores = [
            each + (at < 4) * noise * difficulty * _clouds(random, patch) for at, each in enumerate(shares)
        ]
        _save(np.argmax(scores, axis=0), folder / model / f"{name}.png")


def _village(random: np.random.Generator) -> Ints:
    picture = Image.new("L", (WIDTH, HEIGHT))
    pen, ends = ImageDraw.Draw(picture), random.uniform(20, HEIGHT - 20, 2)
    for x, y, side in random.uniform((0, 0, 7), (WIDTH, HEIGHT, 15), (random.integers(0, 9), 3)).tolist():
        pen.ellipse((x - side, y - side, x + side, y + side), 3)
    for x, y, wide, high in random.uniform(
        (0, 0, 16, 14), (WIDTH, HEIGHT, 40, 28), (random.integers(0, 6), 4)
    ).tolist():
        pen.rectangle((x - wide / 2, y - high / 2, x + wide / 2, y + high / 2), 2)
    pen.line((-9, ends[0], WIDTH + 9, ends[1]), 1, 15)
    for x in random.uniform(8, WIDTH - 8, random.integers(0, 4)).tolist():
        y = np.interp(x, (-9, WIDTH + 9), ends) + random.choice((-3, 3))
        pen.rectangle((x - 4, y - 2, x + 4, y + 2), 4)
    return np.asarray(picture)


def _write_pond(folder: Path, name: str, random: np.random.Generator) -> None:
    depth = _clouds(random, 13) - random.uniform(0.9, 1.4)
    truth = depth > 0
    _save(_photo(np.where(truth[..., None], _WATER, _LOOKS[0]), random), folder / "images" / f"{name}.jpg")
    _save(255 * truth, folder / "truth" / f"{name}.png")
    # The eager one ranks pixels better, and marks too many of them at 0.5.
    for model, noise, bias in (("eager", 0.15, 0.42), ("careful", 0.3, -0.03)):
        logits = 8 * (depth + bias + noise * _clouds(random, 6))
        _save(np.rint(255 / (1 + np.exp(-logits))), folder / model / f"{name}.png")
    guess = depth + 0.2 * _clouds(random, 8)
    patches, count = ndimage.label(guess > 0)
    lines = []
    for patch in range(1, count + 1):
        rows, columns = np.nonzero(patches == patch)
        hull = shapely.MultiPoint(np.column_stack([columns, rows]) + 0.5).convex_hull.simplify(1.5)
        if hull.area > 20:
            corners = shapely.get_coordinates(hull)[:-1] / (WIDTH, HEIGHT)
            score = min(0.3 + guess[rows, columns].max() * 0.7, 0.98)
            lines.append(" ".join(["0", *(f"{each:.4f}" for each in (*corners.ravel(), score))]) + "\n")
    (folder / "polygons").mkdir(exist_ok=True)
    (folder / "polygons" / f"{name}.txt").write_text("".join(lines))


def _clouds(random: np.random.Generator, size: float) -> Floats:
    """Smooth noise with a deviation of 1."""
    noise = ndimage.gaussian_filter(random.normal(size=(HEIGHT, WIDTH)), size, mode="wrap")
    return np.asarray((noise - noise.mean()) / noise.std())


def _photo(colours: Ints, random: np.random.Generator) -> Floats:
    return np.asarray((colours + 6 * _clouds(random, 5)[..., None]).clip(0, 255))


def _save(values: np.ndarray, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(values.astype(np.uint8)).save(path, optimize=True)


if __name__ == "__main__":
    write(Path(__file__).parent)
