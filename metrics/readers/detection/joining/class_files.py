"""The VOC devkit's rows in files that bear only a class's name, and so look like a file for each image."""

from __future__ import annotations

from pathlib import PurePosixPath

from metrics.messages import Notice
from metrics.readers.detection.boxes.annotations import Annotations, Image, Label
from metrics.readers.detection.joining.image_links import link_images


def as_class_files(truth: Annotations, model: Annotations) -> Annotations:
    """Exchange images and classes where the files name the truth's classes and the lines its images."""
    if model.numbers.shape[1] != 5 or model.is_normalised:
        return model
    stems = [PurePosixPath(image.title).stem for image in model.images]
    classes = {label.title.casefold() for label in truth.labels}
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
    return (
        model.changed(
            images=images,
            labels=[Label(None, stem) for stem in stems],
            image=model.label,
            label=model.image,
            numbers=model.numbers[:, 1:],
            score=model.numbers[:, 0],
        )
        .hinted(layouts=("xyxy",))
        .traced(format="voc-results")
        .noting(notice)
    )
