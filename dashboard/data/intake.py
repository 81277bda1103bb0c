"""Which uploaded files belong together, and what they are for."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace

from dashboard.data.draft import Draft
from dashboard.i18n.language import tr
from metrics.core.unique_names import unused_name
from metrics.messages import InputError, Message
from metrics.readers.detection.parts.class_lists import is_names_file
from metrics.readers.detection.parts.table_columns import guess_roles
from metrics.readers.files.sources import PHOTO_SUFFIXES, Source, Upload, open_source

_BESIDE_LABELS = (
    *PHOTO_SUFFIXES,
    ".yaml",
    ".yml",
    ".names",
    ".labels",
    ".data",
    ".md",
    "classes.txt",
    ".ds_store",
)
_MOST_SIZE_COLUMNS = 4


def take_truth(draft: Draft, uploads: Sequence[Upload]) -> None:
    sizes = [upload for upload in uploads if _is_table_of_sizes(upload)]
    if rest := [upload for upload in uploads if upload not in sizes]:
        source = _opened(rest, tr("labels ({count:,} files)", count=len(rest)))
        if not _take_extras(draft, source, "truth_class_names"):
            draft.set_truth(source)
    if sizes:
        draft.change([], {"image_sizes": open_source(sizes[0])})


def take_detections(draft: Draft, uploads: Sequence[Upload]) -> None:
    """A file that stands alone is a model. Files for single images, or a folder, make one together."""
    sizes = [upload for upload in uploads if _is_table_of_sizes(upload)]
    alone = [upload for upload in uploads if _stands_alone(upload) and upload not in sizes]
    rest = [upload for upload in uploads if not _stands_alone(upload) and upload not in sizes]
    extras = [upload for upload in rest if upload.name.lower().endswith(_BESIDE_LABELS)]
    sources = [replace(open_source([each, *extras]), name=each.name) for each in _numbered(draft, alone)]
    if rest and (not alone or len(rest) > len(extras)):
        sources.append(_opened(rest, tr("detections ({count:,} files)", count=len(rest))))
    if sizes:
        draft.change([], {"image_sizes": open_source(sizes[0])})
    if len(sources) > 1 or (sources and not _take_extras(draft, sources[0], "class_names")):
        draft.add_models(sources)


def _stands_alone(upload: Upload) -> bool:
    name = upload.name.lower()
    is_labelme = name.endswith(".json") and b'"shapes"' in upload.data[:4096]
    return not ("/" in name or name.endswith((".txt", ".xml", *_BESIDE_LABELS)) or is_labelme)


def _numbered(draft: Draft, uploads: Sequence[Upload]) -> list[Upload]:
    """Every run writes predictions.json, and a message must say which one it is about."""
    kept = [side for side in draft.models if side.error is None and not side.is_sample]
    stems = [os.path.splitext(side.source.name)[0] for side in kept]
    numbered = []
    for upload in uploads:
        stem, suffix = os.path.splitext(upload.name)
        stems.append(unused_name(stem, stems))
        numbered.append(Upload(stems[-1] + suffix, upload.data))
    return numbered


def _opened(uploads: Sequence[Upload], name_of_many: str) -> Source:
    source = open_source(list(uploads))
    if len(uploads) == 1 or all("/" in upload.name for upload in uploads):
        return source
    return replace(source, name=source.files[0].name if len(source.files) == 1 else name_of_many)


def _is_table_of_sizes(upload: Upload) -> bool:
    if "/" in upload.name or not upload.name.lower().endswith((".csv", ".tsv")):
        return False
    try:
        headings = read_table(Upload(upload.name, upload.data[:2048])).columns
    except InputError:
        return False
    return len(headings) <= _MOST_SIZE_COLUMNS and {"image_width", "image_height"} <= set(
        guess_roles(headings)
    )


def _take_extras(draft: Draft, source: Source, names_option: str) -> bool:
    """Photos or class names that come on their own are for the boxes that are already here."""
    is_names = len(source.files) == 1 and is_names_file(source.files[0])
    if not (is_names or (source.photos and not source.files)):
        return False
    owners = draft.models if is_names and names_option == "class_names" else draft.sides
    if all(side.is_sample for side in owners):
        raise InputError(
            Message("It holds class names or photos, and there are no boxes of yours for them yet."),
            Message("Upload the boxes first, or together with it."),
            file=source.name,
        )
    changes = {"images": source} if source.photos else {}
    failing = [side for side in draft.models if side.error]
    draft.change(failing or draft.models, changes | ({names_option: source} if is_names else {}))
    return True
