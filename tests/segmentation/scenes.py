"""Seeded label maps, and the files that people save them as."""

import io

import numpy as np
from PIL import Image
from scipy import ndimage

import metrics

COLOURS = np.array([(0, 0, 0), (128, 64, 128), (128, 128, 128), (0, 0, 142), (107, 142, 35)], dtype=np.uint8)
NAMES = ["background", "road", "wall", "car", "tree"]


def clouds(random, *shape):
    return ndimage.gaussian_filter(random.normal(size=(*shape, 48, 64)), (*[0] * len(shape), 5, 5))


def label_maps(seed=0, images=6, classes=5):
    """A truth of large patches, and a prediction that mostly agrees."""
    random = np.random.default_rng(seed)
    scores = clouds(random, images, classes)
    noisy = scores + 0.4 * clouds(random, images, classes)
    return scores.argmax(1).astype(np.uint8), noisy.argmax(1).astype(np.uint8)


def probability_maps(seed=0, images=6, sharpness=60):
    random = np.random.default_rng(seed)
    depth = clouds(random, images) - 0.03
    return (depth > 0).astype(np.uint8), 1 / (1 + np.exp(-sharpness * (depth + 0.7 * clouds(random, images))))


def encoded(values, kind="PNG", palette=None, **settings):
    stream = io.BytesIO()
    if kind == "npy":
        np.save(stream, values)
        return stream.getvalue()
    picture = Image.fromarray(values)
    if palette is not None:
        picture.putpalette(np.asarray(palette, dtype=np.uint8).ravel().tolist())
    picture.save(stream, kind, **settings)
    return stream.getvalue()


def files(maps, name="i{}.png", kind="PNG", **settings):
    return {name.format(at): encoded(each, kind, **settings) for at, each in enumerate(maps)}


def write(folder, contents):
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def scored(folder, truth, model, **options):
    sides = write(folder / "truth", truth), write(folder / "model", model)
    return metrics.evaluate_segmentation(*sides, **options).models[0]


def of_arrays(truth, model, **options):
    return metrics.evaluate_segmentation(truth, model, **options).models[0]
