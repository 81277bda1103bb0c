"""Which files of a source are its masks."""

from __future__ import annotations

import io
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from metrics.messages import InputError, Message, NeedsChoice, Notice, Repair, choose_among, examples
from metrics.options import Options
from metrics.readers.detection.boxes.image_paths import without_label_suffix
from metrics.readers.files.file import READ_ERRORS, File, unreadable
from metrics.readers.files.photos import photo_size
from metrics.readers.files.sources import PHOTO_SUFFIXES, Source
from metrics.readers.segmentation.arrays import array_files, is_batch
from metrics.readers.segmentation.colours import is_class_list, read_classes
from metrics.readers.segmentation.decoding import check_size, decode
from metrics.readers.segmentation.formats import FORMATS, MASKS, OUTLINES
from metrics.readers.segmentation.masks import Masks
from metrics.readers.segmentation.outlines import holds_objects, read_outlines

_WORDS = (
    "labelTrainIds|labelIds|gtFine|gtCoarse|leftImg8bit|instanceIds|colou?r|masks?|labels?|seg|segmentation"
    "|gt|groundtruth|truth|anno|annotation|pred|prediction|predicted|probs?|probability|output|out|result"
    r"|manual\d?|1stHO|2ndHO|lab|sat|L"
)
_MARKS = re.compile(
    rf"^(?:(?:mask|label|seg|gt|pred|prediction)[-_])+|(?:[-_. ](?:{_WORDS}))+$", re.IGNORECASE
)
_SAYS_TRUTH = re.compile(r"(^|[-_. ])(gt(Fine|Coarse)?|(ground)?truth)([-_. ]|$)", re.IGNORECASE)
_SAYS_MODEL = re.compile(r"(^|[-_. ])(pred|prob|out|result)", re.IGNORECASE)
_INNER_SUFFIX = re.compile(r"\.(png|jpe?g|tiff?)$", re.IGNORECASE)
_PREFERRED = [re.compile(each, re.IGNORECASE) for each in ("labelTrainIds$", "labelIds$")]
_NOT_MASKS = re.compile(r"leftImg8bit$|instanceIds$|[-_]sat$", re.IGNORECASE)
_PHOTO_FOLDER = re.compile(
    r"(^|/)(jpeg)?(images?|imgs?|img_dir|photos|rgb|SegmentationObject)(/|$)", re.IGNORECASE
)
_MOST_VALUES = 40
_LOSSY = (".jpg", ".jpeg", ".jfif")


def image_key(name: str) -> str:
    """A file's name without what tools add to it, such as `_mask`. Its folders stay."""
    folder, slash, base = without_label_suffix(name).replace("\\", "/").rpartition("/")
    stem = re.sub(rf"({'|'.join(map(re.escape, (*PHOTO_SUFFIXES, '.npy')))})$", "", base, flags=re.IGNORECASE)
    return folder + slash + (_INNER_SUFFIX.sub("", _MARKS.sub("", stem)) or stem)


def read_masks(source: Any, name: str, options: Options, *, is_truth: bool) -> Masks:
    if options.format not in (None, MASKS):
        own = options.updated({"format": None}) if options.format == OUTLINES else options
        return read_outlines(source, name, own, is_truth=is_truth)
    if not isinstance(source, Source):
        if holds_objects(source):
            return read_outlines(source, name, options, is_truth=is_truth)
        return _of_files(array_files(source, name), name, are_named=isinstance(source, Mapping))
    pictures = [each for each in source.photos if each.suffix in PHOTO_SUFFIXES] + [*source.arrays]
    texts = [each for each in source.files if each.suffix not in (".npy", ".npz")]
    lists = [each for each in texts if is_class_list(each)]
    if options.format is None and len(lists) < len(texts):
        try:
            outlines = read_outlines(source, name, options, is_truth=is_truth)
        except InputError as error:
            # Masks often have a file of results or of polygons beside them, and photos never stand for masks.
            if all(map(_is_photo, pictures)) or (isinstance(error, NeedsChoice) and error.repairs):
                raise
        else:
            if not look_like_masks([each for each in pictures if not _is_photo(each)]):
                return outlines
            option = "truth_format" if is_truth else "format"
            repairs = [
                Repair({option: each.key}, Message("Read it as {format}.", format=each.title))
                for each in FORMATS
            ]
            raise choose_among(Message("It holds both masks and outlines."), repairs, file=name)
    for file in texts:
        file.is_used = file in lists[:1]
    masks = _of_source(pictures, name, is_truth=is_truth)
    return replace(masks, classes=read_classes(lists[0])) if lists else masks


def look_like_masks(files: Sequence[File]) -> bool:
    """By the first, as against photos, which have many more values."""
    with suppress(InputError):
        for file in files[:1]:
            _check(file)
            found = decode(file)
            return file.suffix == ".npy" or (
                not found.is_lossy and len(np.unique(found.values)) <= _MOST_VALUES
            )
    return False


def _of_source(pictures: Sequence[File], name: str, *, is_truth: bool) -> Masks:
    if len(pictures) == 1 and (file := pictures[0]).suffix == ".npy":
        _check(file)
        if is_batch(values := np.load(io.BytesIO(file.read()), allow_pickle=False)):
            return _of_files(array_files(values, file.name), name, are_named=False)
    rank_of = {file: _rank(file, is_truth=is_truth) for file in pictures}
    by_image = defaultdict(list)
    for file in pictures:
        by_image[image_key(file.base).casefold()].append(rank_of[file])
    # A kind of file that has a better one beside it is no mask anywhere in the source.
    beaten = {rank for ranks in by_image.values() for rank in ranks if rank != min(ranks)}
    others = [file for file in pictures if rank_of[file] in beaten]
    kept = [file for file in pictures if rank_of[file] not in beaten]
    photos = [file for file in others if _is_photo(file) or not _MARKS.search(file.stem)]
    # Beside a model's 7.png, 7_mask.png may be a copy of the truth. So only a photo is passed over unasked.
    plain = [file for file in photos if not _is_photo(file)]
    if not is_truth and not any(_SAYS_MODEL.search(file.stem) for file in kept) and look_like_masks(plain):
        kept += plain
    masks = _of_files(kept, name)
    notice = Notice(
        "masks_passed_over",
        "{file}: {count:,} file is not scored, since its image has another mask: {names}.",
        "{file}: {count:,} files are not scored, since their images have other masks: {names}.",
        file=name,
        count=len(others) - len(photos),
        names=examples((each.path for each in others if each not in photos), 3),
    )
    return replace(masks, photos=photos, notices=(notice,) * (len(others) > len(photos)))


def _is_photo(file: File) -> bool:
    is_marked = _MARKS.search(file.stem) and not re.search("leftImg8bit$|_sat$", file.stem)
    return not is_marked and (file.suffix in _LOSSY or _PHOTO_FOLDER.search(file.folder) is not None)


def _rank(file: File, *, is_truth: bool) -> tuple[bool, ...]:
    """The lowest is the most likely to be the mask. A model's folder may hold a copy of the truth."""
    return (
        not is_truth and bool(_is_photo(file) or _NOT_MASKS.search(file.stem)),
        not is_truth and bool(_SAYS_TRUTH.search(file.stem)),
        *(not each.search(file.stem) for each in _PREFERRED),
        bool(_NOT_MASKS.search(file.stem) or _PHOTO_FOLDER.search(file.folder)),
        file.suffix in _LOSSY,
        bool(re.search("[-_]colou?r$", file.stem)),
        not _MARKS.search(file.stem),
    )


def _of_files(files: Sequence[File], name: str, *, are_named: bool = True) -> Masks:
    if not files:
        raise InputError(
            Message("It holds no masks."),
            Message("Give a PNG, TIFF, GIF or .npy file for each image, or polygons."),
            file=name,
        )
    by_name: dict[str, File] = {}
    for file in files:
        if (other := by_name.setdefault(image_key(file.path), file)) is not file:
            raise InputError(
                Message("{first} and {second} are masks of one image.", first=other.path, second=file.path),
                Message("Put each model's masks into a folder of its own."),
                file=name,
            )
        _check(file)
        file.read()
        file.known_digest, file.is_input = file.sha256, True
    return Masks(tuple(by_name), tuple(files), are_named=are_named)


def _check(file: File) -> None:
    """By its header, so that a file past a limit is refused before any is decoded."""
    if file.suffix != ".npy":
        try:
            size = photo_size(file)
        except InputError as error:
            raise InputError(error.problem, Message("Cut it into tiles."), file=file.name) from None
        if size is None:
            raise unreadable(file.name, ValueError("not a picture"))
        return
    try:
        stream = io.BytesIO(file.read(1 << 16))
        is_old = np.lib.format.read_magic(stream) == (1, 0)
        header = np.lib.format.read_array_header_1_0 if is_old else np.lib.format.read_array_header_2_0
        shape, _, dtype = header(stream)
        if dtype.hasobject:
            raise ValueError("it holds pickled objects")
        if np.prod(shape, dtype=float) * dtype.itemsize > file.size - stream.tell():
            raise ValueError("it is cut short")
    except READ_ERRORS as error:
        raise unreadable(file.name, error) from None
    check_size(sorted(shape)[-2:], file.name)
