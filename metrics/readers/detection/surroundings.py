"""What lies around the labels in a tool's export: class names, photos, splits and lists of images."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from metrics.messages import InputError, Message, examples
from metrics.readers.detection.parts.annotations import Annotations, Image
from metrics.readers.detection.parts.class_lists import read_names, with_names
from metrics.readers.detection.formats.kinds import Contents, Kind
from metrics.readers.detection.parts.image_paths import stem_key
from metrics.readers.detection.joining.image_links import link_images
from metrics.readers.detection.joining.sizes import read_sizes
from metrics.readers.detection.joining.splits import split_of
from metrics.readers.detection.parts.options import NeedsChoice, ReadingOptions
from metrics.readers.files.sources import File, Source
from metrics.readers.files.text import decode, split_lines


def box_tables(tables: Sequence[File], options: ReadingOptions, *, is_truth: bool) -> list[File]:
    """The tables that hold boxes, and not sizes, a training log or notes."""
    from metrics.readers.detection.parts.table_columns import box_sheet, find_box_columns
    from metrics.readers.tables.table import read_table

    found = []
    for file in tables:
        try:
            table = read_table(file, box_sheet(options, is_truth=is_truth))
            is_boxes = find_box_columns(table, options.columns, is_truth=is_truth) is not None
        except NeedsChoice:
            is_boxes = True
        except InputError:
            is_boxes = file.suffix != ".txt" and not options.columns  # Reading it again reports the fault.
        found += [file] * is_boxes
    return found


def placed_in(boxes: Annotations, file: File) -> Annotations:
    """One of several files: its images take its split, and its folder tells them from the others'."""
    splits = split_of(f"{file.folder}/{file.stem}")
    prefix = f"{file.folder}/" if file.folder else ""
    images = [
        image._replace(name=image.name and prefix + image.name, splits=image.splits or splits)
        for image in boxes.images
    ]
    return boxes.changed(images=images)


def distinct_titles(files: Sequence[File]) -> list[str]:
    distinct = set(files)
    for title in (
        lambda file: file.stem,
        lambda file: file.folder.rpartition("/")[2],
        lambda file: file.path,
    ):
        titles = {title(file) for file in distinct}
        if len(titles) == len(distinct) and "" not in titles:
            return [title(file) for file in files]
    return [f"{file.stem} ({number})" for number, file in enumerate(files, 1)]


def with_surroundings(
    boxes: Annotations,
    source: Source,
    contents: Contents,
    tables: Sequence[File],
    options: ReadingOptions,
    is_truth: bool,
) -> Annotations:
    boxes = boxes.changed(photos=source.photos)
    if len(source.files) == 1 and not source.photos:
        return boxes
    if is_truth:
        boxes = _with_splits(_with_background_photos(boxes, source.photos), contents.files[Kind.IMAGE_LIST])
    for table in tables if boxes.is_normalised else ():
        if table not in contents.files[Kind.TABLE]:
            with suppress(InputError):
                boxes = _with_sizes(boxes, read_sizes(table))
    is_bare = all(label.name is None for label in boxes.labels)
    if not (is_bare and contents.files[Kind.NAMES] and options.class_names is None):
        return boxes
    names = _agreed_names(source.name, contents.files[Kind.NAMES], is_truth)
    return with_names(boxes, names) if is_truth else boxes.changed(own_names=names)


def _agreed_names(source: str, files: Sequence[File], is_truth: bool) -> dict[int, str]:
    """A data.yaml is what training reads, so it counts before a classes.txt that a labelling tool left."""
    files = [file for file in files if file.suffix in (".yaml", ".yml")] or files
    found = [read_names(file) for file in files]
    longest = max(found, key=len)
    if not all(names.items() <= longest.items() for names in found):
        option = "truth_class_names" if is_truth else "class_names"
        raise NeedsChoice(
            Message("Its lists of class names differ: {names}.", names=examples(file.path for file in files)),
            Message("Choose one with {option}.", option="--" + option.replace("_", "-")),
            options=[option],
            file=source,
        )
    return longest


def _with_background_photos(boxes: Annotations, photos: Sequence[File]) -> Annotations:
    """In YOLO, a photo that lies among labelled ones and has no label file is an empty image."""
    if boxes.lists_empty_images or not photos:
        return boxes
    labelled = {stem_key(image.title) for image in boxes.images}
    folders = {photo.folder for photo in photos if stem_key(photo.path) in labelled}
    empty = [
        Image(each.path) for each in photos if each.folder in folders and stem_key(each.path) not in labelled
    ]
    return boxes.changed(images=[*boxes.images, *empty])


def _with_splits(boxes: Annotations, lists: Sequence[File]) -> Annotations:
    """From the folders where there is a file for each image, else from lists such as VOC's val.txt."""
    if len(boxes.files) == 1 or any(image.splits for image in boxes.images):
        return boxes
    splits = [split_of(image.title.rpartition("/")[0]) for image in boxes.images]
    if len(set(splits)) == 1:
        listed = defaultdict(set)
        for file in lists:
            if split_of(file.stem) == (file.stem.lower(),) and not file.folder.endswith(
                ("Segmentation", "Layout", "Action")
            ):
                for name in split_lines(decode(file.read(), file.name)):
                    listed[stem_key(name)].add(file.stem.lower())
        splits = [tuple(sorted(listed[stem_key(image.title)])) or splits[0] for image in boxes.images]
    return boxes.changed(
        images=[image._replace(splits=own) for image, own in zip(boxes.images, splits, strict=True)]
    )


def _with_sizes(boxes: Annotations, sizes: Sequence[Image]) -> Annotations:
    images = list(boxes.images)
    for size, at in zip(sizes, link_images(images, sizes).index.tolist(), strict=True):
        if at >= 0 and not images[at].width > 0:
            images[at] = images[at]._replace(width=size.width, height=size.height)
    return boxes.changed(images=images)
