"""The VOC devkit's rows in files that bear only a class's name, and so look like a file for each image."""

from __future__ import annotations

from itertools import takewhile
from pathlib import PurePosixPath

from metrics.messages import Notice
from metrics.readers.detection.boxes.annotations import Annotations, Image, Label, Reading
from metrics.readers.detection.formats import paddle
from metrics.readers.detection.joining.image_links import link_images


def as_class_files(truth: Annotations, model: Annotations) -> Annotations:
    """Exchange images and classes where the files name the truth's classes and the lines its images."""
    is_rotated = model.origin.format == paddle.FORMAT.key
    if not (model.numbers.shape[1] == 5 or is_rotated) or model.is_normalised:
        return model
    classes = {label.title.casefold() for label in truth.labels}
    stems = [PurePosixPath(image.title).stem for image in model.images]
    # The devkit puts the competition and the split before the class, and each fork has its own words.
    shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*stems, strict=False))
    cuts = [0, *(at + 1 for at, letters in enumerate(shared) if letters[0] in "_-")]
    cut = max(cuts, key=lambda cut: sum(stem[cut:].casefold() in classes for stem in stems))
    stems = [stem[cut:] for stem in stems]
    if len(set(stems)) < len(stems) or not any(stem.casefold() in classes for stem in stems):
        return model
    images = [Image(label.name, None if label.name else label.title) for label in model.labels]
    if link_images(truth.images, model.images).joined or not link_images(truth.images, images).joined:
        return model
    notice = Notice(
        "class_files",
        "{file}: each file is read as a class, and each line as an image, a score and four corners.",
        file=model.name,
    )
    labels = [Label(None, stem) for stem in stems]
    swapped = model.changed(images=images, labels=labels, image=model.label, label=model.image).noting(notice)
    if is_rotated:
        return swapped.traced(format="dota-results")
    return swapped.read_as(Reading("xyxy", "second")).traced(format="voc-results")
