"""What lies around the labels in a tool's export: data.yaml, class names, photos, sizes and splits."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from metrics.messages import InputError, Message, NeedsChoice, Settings, examples
from metrics.options import Options
from metrics.readers.detection.boxes.annotations import Annotations, Image, Names
from metrics.readers.detection.boxes.class_lists import is_code, is_names_file, read_names, with_names
from metrics.readers.detection.boxes.image_paths import base_name, folders, is_photo_name, split_of, stem_key
from metrics.readers.detection.boxes.request import Request
from metrics.readers.detection.joining.image_links import link_images
from metrics.readers.detection.joining.sizes import read_sizes
from metrics.readers.detection.lines.text_rows import first_rows, is_box_row, split_rows
from metrics.readers.files.file import File
from metrics.readers.files.sources import PHOTO_SUFFIXES, Source, Upload, open_source
from metrics.readers.files.text import split_lines
from metrics.readers.files.yaml_text import load_yaml
from metrics.readers.parsed import ParsedFile
from metrics.readers.recognise import Files

_YAML_SPLITS = ("train", "val", "test")


@dataclass(frozen=True)
class Surroundings:
    source: Source
    names_files: Sequence[File]
    data_yaml: Mapping[str, Any]

    @classmethod
    def of(cls, source: Source, options: Options) -> Surroundings:
        names = [file for file in source.files if len(source.files) > 1 and lists_names(file)]
        given = options.class_names
        candidates = [
            *(open_source(given, options.encoding).files if isinstance(given, Upload) else ()),
            *names,
        ]
        settings = [
            load_yaml(file.text(), file.name) for file in candidates if file.suffix in (".yaml", ".yml")
        ]
        return cls(source, names, next((each for each in settings if isinstance(each, dict)), {}))

    def around(self, boxes: Annotations, others: Files, request: Request) -> Annotations:
        """`others` are the files that hold no boxes."""
        if request.is_truth:
            lists = [file for file in others if is_image_list(file)]
            boxes = self._with_splits(_with_background_photos(boxes, self.source.photos), lists)
        for file in others if boxes.is_normalised else ():
            if file.syntax == "table" and file.error is None:
                with suppress(InputError):
                    boxes = _with_sizes(boxes, read_sizes(file.table))
                    file.file.is_used = True
        names = boxes.hints.own_names
        is_bare = all(label.name is None or is_code(label.name) for label in boxes.labels)
        if is_bare and self.names_files and request.options.class_names is None:
            names = self._agreed_names(request)
        boxes = boxes.changed(photos=self.source.photos).hinted(own_names=names)
        is_named_here = request.is_truth and request.options.class_names is None
        return with_names(boxes, names).hinted(own_names=None) if names and is_named_here else boxes

    def _agreed_names(self, request: Request) -> Names:
        """A data.yaml is what training reads, so it counts before a labelling tool's classes.txt."""
        files = [file for file in self.names_files if file.suffix in (".yaml", ".yml")] or self.names_files
        found = [read_names(file) for file in files]
        longest = max(found, key=len)
        if not all(names.items() <= longest.items() for names in found):
            raise NeedsChoice(
                Message("Its lists of class names differ: {names}.", names=examples(f.path for f in files)),
                Message("Choose one with {option}.", option=Settings(request.option("class_names"))),
                options=[request.option("class_names")],
                file=self.source.name,
            )
        return longest

    def _with_splits(self, boxes: Annotations, lists: Files) -> Annotations:
        """From data.yaml and the folders, else from lists such as VOC's val.txt."""
        if len(boxes.origin.files) <= 1 or any(image.splits for image in boxes.images):
            return boxes
        titles = [image.title for image in boxes.images]
        splits = [set(split_of(title.rpartition("/")[0])) for title in titles]
        named = {key: self._places(key, lists, titles) for key in _YAML_SPLITS if key in self.data_yaml}
        if not any(named.values()) and all(own == splits[0] for own in splits):
            for file in lists:
                is_main = not file.file.folder.endswith(("Segmentation", "Layout", "Action"))
                name = file.file.stem.lower().removeprefix("autosplit_")
                if is_main and split_of(name) == (name,):
                    named[name] = named.get(name, set()) | _listed_in(file, titles)
        for name, members in named.items():
            for at in members:
                splits[at].add(name)
        images = [
            image._replace(splits=(*sorted(own),)) for image, own in zip(boxes.images, splits, strict=True)
        ]
        return boxes.changed(images=images)

    def _places(self, key: str, lists: Files, titles: Sequence[str]) -> set[int]:
        """The images that data.yaml puts in a split. Its paths are looked up, never opened."""
        stated, members = self.data_yaml[key], set()
        for path in map(str, stated if isinstance(stated, list) else [stated]):
            if found := [file for file in lists if file.file.base == base_name(path)]:
                members |= _listed_in(found[0], titles)
                continue
            wanted = folders(f"{path}/")
            own = [f"/{'/'.join(folders(title))}/" for title in titles]
            tails = (f"/{'/'.join(wanted[start:])}/" for start in range(len(wanted)))
            members |= next(
                filter(None, ({at for at, f in enumerate(own) if tail in f} for tail in tails)), set()
            )
        return members


def lists_names(file: File) -> bool:
    try:
        return is_names_file(file) and (
            file.suffix != ".txt" or not any(map(is_box_row, split_rows(file.text())[:9]))
        )
    except InputError:
        return False


def is_image_list(file: ParsedFile) -> bool:
    return file.syntax == "text" and all(len(row) == 1 or is_photo_name(row[-1]) for row in first_rows(file))


def _listed_in(file: ParsedFile, titles: Sequence[str]) -> set[int]:
    file.file.is_used = True
    names = [Image(name.strip()) for name in dict.fromkeys(split_lines(file.data.decode())) if name.strip()]
    return set(link_images([Image(title) for title in titles], names, by_id=False).index.tolist()) - {-1}


def _with_background_photos(boxes: Annotations, photos: Sequence[File]) -> Annotations:
    """In YOLO, a photo that lies among labelled ones and has no label file is an empty image."""
    if boxes.hints.lists_empty_images or not photos:
        return boxes
    photos = [each for each in photos if each.suffix in PHOTO_SUFFIXES]
    labelled = {stem_key(image.title) for image in boxes.images}
    places = {photo.folder for photo in photos if stem_key(photo.path) in labelled}
    empty = [
        Image(each.path) for each in photos if each.folder in places and stem_key(each.path) not in labelled
    ]
    return boxes.changed(images=[*boxes.images, *empty])


def _with_sizes(boxes: Annotations, sizes: Sequence[Image]) -> Annotations:
    images = list(boxes.images)
    for size, at in zip(sizes, link_images(images, sizes).index.tolist(), strict=True):
        if at >= 0 and not images[at].width > 0:
            images[at] = images[at]._replace(width=size.width, height=size.height)
    return boxes.changed(images=images)
