"""Sorting the files that are dropped on a page into inputs."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from metrics.readers.files.sources import Upload, open_source, shared_name
from metrics.readers.segmentation.colours import is_class_list
from metrics.readers.segmentation.reading import image_key

_ROLES = {
    "truth": re.compile(r"(ground[-_ ]?)?truths?|gts?|gtFine|annotations?|SegmentationClass", re.IGNORECASE),
    "images": re.compile(r"(jpeg)?(images?|imgs?|photos)|leftImg8bit", re.IGNORECASE),
    "valid": re.compile(r"valid[-_ ]area|fov|field[-_ ]of[-_ ]view|roi", re.IGNORECASE),
}
_ONE_FILE_INPUTS = (".zip", ".tar", ".gz", ".tgz")
_MASK_SUFFIXES = (".png", ".tif", ".tiff", ".gif", ".bmp", ".npy")


def inputs_in(uploads: Sequence[Upload], role: str) -> Iterator[tuple[str, str, Sequence[Upload]]]:
    """Each input's role, name and files. Folders are apart where they hold masks of the same images."""
    if role not in ("truth", "model"):
        yield role, shared_name([each.name for each in uploads]), uploads
        return
    lists = [each for each in uploads if _is_class_list(each)]
    rest = [each for each in uploads if each not in lists]
    whole = [each for each in rest if each.name.lower().endswith(_ONE_FILE_INPUTS)]
    if role == "model" and all(each.name.lower().endswith(".json") for each in rest) and len(rest) < 10:
        whole = rest
    groups = {each.name: [each] for each in whole} | _folders([each for each in rest if each not in whole])
    roles = {name: _role_of(name, role) if len(groups) > 1 else role for name in groups}
    if (
        role == "truth"
        and [*roles.values()].count("truth") > 1
        and any(_role_of(name, "") == "truth" for name in groups)
    ):
        roles = {name: _role_of(name, "model") for name in groups}
    for name in sorted(groups, key=lambda name: roles[name] != "truth"):
        yield (
            roles[name],
            name,
            [*groups[name], *lists * (roles[name] == "truth" or "truth" not in roles.values())],
        )
    if lists and not groups:
        yield "class_names", lists[0].name, lists


def _is_class_list(upload: Upload) -> bool:
    is_text = upload.name.lower().endswith((".txt", ".csv", ".names", ".yaml", ".yml"))
    return is_text and any(map(is_class_list, open_source(upload).files))


def _role_of(name: str, usual: str) -> str:
    stem = posixpath.splitext(posixpath.basename(name))[0]
    return next((role for role, pattern in _ROLES.items() if pattern.fullmatch(stem)), usual)


def _folders(uploads: Sequence[Upload]) -> dict[str, list[Upload]]:
    if not uploads:
        return {}
    common = posixpath.commonpath([posixpath.dirname(each.name.lstrip("/")) for each in uploads])
    folders: defaultdict[str, list[Upload]] = defaultdict(list)
    for each in uploads:
        folder, slash, _ = each.name.lstrip("/").removeprefix(common).lstrip("/").partition("/")
        folders[folder if slash else ""].append(each)
    images = [
        {
            image_key(posixpath.basename(each.name))
            for each in files
            if each.name.lower().endswith(_MASK_SUFFIXES)
        }
        for name, files in folders.items()
        if name and _role_of(name, "") != "images"
    ]
    # Frames start again in each video's folder, so rivals within a folder need one named as the truth.
    are_rivals = sum(map(len, images)) > len(set().union(*images))
    if are_rivals and (not common or any(_role_of(name, "") == "truth" for name in folders)):
        return {name: files for name, files in folders.items() if name}
    return {posixpath.basename(common) or shared_name([each.name for each in uploads]): list(uploads)}
