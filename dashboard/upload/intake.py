"""Which uploaded files belong together, and what they are for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from dashboard.language import tr
from dashboard.upload.draft import Draft
from metrics.readers.names import is_names_file
from metrics.readers.sources import PHOTO_SUFFIXES, Source, Upload, open_source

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


def take_truth(draft: Draft, uploads: Sequence[Upload]) -> None:
    source = _opened(uploads)
    if not _take_extras(draft, source, "truth_class_names"):
        draft.set_truth(source)


def take_detections(draft: Draft, uploads: Sequence[Upload]) -> None:
    """A file that stands alone is a model. Files for single images, or a folder, make one together."""
    alone = [upload for upload in uploads if _stands_alone(upload)]
    rest = [upload for upload in uploads if not _stands_alone(upload)]
    extras = [upload for upload in rest if upload.name.lower().endswith(_BESIDE_LABELS)]
    sources = [replace(open_source([upload, *extras]), name=upload.name) for upload in alone]
    if not alone or len(rest) > len(extras):
        sources.append(_opened(rest))
    if len(sources) > 1 or not _take_extras(draft, sources[0], "class_names"):
        draft.add_models(sources)


def _stands_alone(upload: Upload) -> bool:
    name = upload.name.lower()
    is_labelme = name.endswith(".json") and b'"shapes"' in upload.data[:4096]
    return not ("/" in name or name.endswith((".txt", ".xml", *_BESIDE_LABELS)) or is_labelme)


def _opened(uploads: Sequence[Upload]) -> Source:
    source = open_source(list(uploads))
    if len(uploads) == 1 or all("/" in upload.name for upload in uploads):
        return source
    name = source.files[0].name if len(source.files) == 1 else tr("{count:,} files", count=len(uploads))
    return replace(source, name=name)


def _take_extras(draft: Draft, source: Source, names_option: str) -> bool:
    """Photos or class names that come on their own are for the boxes that are already here."""
    is_names = len(source.files) == 1 and source.files[0].suffix != ".json" and is_names_file(source.files[0])
    if not (is_names or (source.photos and not source.files)):
        return False
    changes = {"images": source} if source.photos else {}
    failing = [side for side in draft.models if side.error]
    draft.change(failing or draft.models, changes | ({names_option: source} if is_names else {}))
    return True
