"""Which image of the truth each image of the other side is."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from metrics.core.arrays import Ints
from metrics.readers.detection.boxes.annotations import Image
from metrics.readers.detection.boxes.image_paths import (
    base_name,
    folders,
    is_photo_name,
    stem,
    stem_key,
    uploaded_name,
    value_key,
)

_DEEPEST_FOLDER = 6


@dataclass(frozen=True)
class ImageLinks:
    index: Ints
    """For each image of the other side, the truth's image or -1."""
    rule: str
    """Either "name", "id" or "id to name", for ids on one side that are names on the other."""
    clashes: tuple[str, ...] = ()
    """Names that share a stem, with nothing to tell them apart."""

    @property
    def joined(self) -> int:
        return int((self.index >= 0).sum())


def link_images(truth: Sequence[Image], other: Sequence[Image], *, by_id: bool = True) -> ImageLinks:
    """By file name where both sides have one, else by id."""
    both_named = all(any(image.name for image in side) for side in (truth, other))
    both_numbered = all(any(image.id for image in side) for side in (truth, other))
    if both_named or not both_numbered or not by_id:
        links = _by_any_name(truth, other)
        if links.joined == len(other) or links.clashes or not by_id:
            return links
        # A name that has no suffix may be an id, as in a folder of 139.txt, 285.txt and so on.
        fallback = _by_id(truth, other) if not links.joined else links
        are_files = all(any(is_photo_name(image.name or "") for image in side) for side in (truth, other))
        return (
            ImageLinks(fallback.index, "id to name")
            if fallback.joined > links.joined and not are_files
            else links
        )
    links = _by_id(truth, other)
    if links.joined < len(other):
        named = _by_any_name(truth, other)
        if named.joined == len(other) or (named.joined and not links.joined):
            return ImageLinks(named.index, "id to name")
    return links


def link_by(rule: str, truth: Sequence[Image], other: Sequence[Image]) -> ImageLinks:
    """By "name" or by "id" alone, where an image without the one stands in with the other."""
    return _by_id(truth, other) if rule == "id" else _by_any_name(truth, other)


def _by_id(truth: Sequence[Image], other: Sequence[Image]) -> ImageLinks:
    truth_ids, other_ids = ([image.id or stem(image.title) for image in side] for side in (truth, other))
    index = np.full(len(other), -1)
    _link_unique(truth_ids, other_ids, index)
    if (index < 0).any():
        _link_unique([*map(value_key, truth_ids)], [*map(value_key, other_ids)], index)
    if not (index < 0).any():
        return ImageLinks(index, "id")
    known = set(truth_ids)
    repeated = {key for key, at in zip(other_ids, index.tolist(), strict=True) if at < 0 and key in known}
    sides = ((truth, truth_ids), (other, other_ids))
    clashes = [
        image.title for side, ids in sides for image, key in zip(side, ids, strict=True) if key in repeated
    ]
    return ImageLinks(index, "id", tuple(clashes))


def _by_any_name(truth: Sequence[Image], other: Sequence[Image]) -> ImageLinks:
    best = _by_name(truth, other)
    if best.joined < len(other) and any(image.alias for side in (truth, other) for image in side):
        renamed = ([each._replace(name=each.alias or each.name) for each in side] for side in (truth, other))
        links = _by_name(*renamed)
        if links.joined > best.joined and not links.clashes:
            return links
    if best.joined or best.clashes:
        return best
    # One side at a time, since the prefixes on both sides might be dates.
    for sides in ((_as_uploaded(truth), other), (truth, _as_uploaded(other))):
        if (links := _by_name(*sides)).joined and not links.clashes:
            return links
    return best


def _as_uploaded(images: Sequence[Image]) -> list[Image]:
    """The alias of a name with percent codes is that name decoded."""
    names = ((each.alias or each.name) if "%" in each.title else each.name for each in images)
    return [
        each._replace(name=name and uploaded_name(name)) for each, name in zip(images, names, strict=True)
    ]


def _by_name(truth: Sequence[Image], other: Sequence[Image]) -> ImageLinks:
    truth_stems, other_stems = ([stem_key(image.title) for image in side] for side in (truth, other))
    index = np.full(len(other), -1)
    _link_unique(truth_stems, other_stems, index)
    # Frame numbers start again in each video, so a frame of one video must not join that of another.
    by_folder = any(len(set(stems)) < len(stems) for stems in (truth_stems, other_stems)) and _share_folders(
        truth, other
    )
    if not (index < 0).any() and not by_folder:
        return ImageLinks(index, "name")
    if by_folder:
        same = np.full(len(other), -1)
        _link_unique([each.title for each in truth], [each.title for each in other], same)
        if (same >= 0).all():
            return ImageLinks(same, "name")
    truth_groups, other_groups = _groups(truth_stems), _groups(other_stems)
    clashes: list[str] = []
    for key, members in other_groups.items():
        rivals = truth_groups.get(key, [])
        if rivals and index[members[0]] < 0 and len(rivals) + len(members) > 2:
            found = _tell_apart([truth[at] for at in rivals], [other[at] for at in members])
            index[members] = np.array([*rivals, -1])[found]
            if (found < 0).all() and not by_folder:
                clashes += [*(truth[at].title for at in rivals), *(other[at].title for at in members)]
    _link_unique([*map(value_key, truth_stems)], [*map(value_key, other_stems)], index)
    if by_folder:
        _link_unique([*map(_frame, truth)], [*map(_frame, other)], index)
        for at in np.flatnonzero(index >= 0).tolist():
            if _place(other[at]) != _place(truth[index[at]]):
                index[at] = -1
        return ImageLinks(index, "name")
    values = Counter(map(value_key, truth_stems))
    for image, key, at in zip(other, other_stems, index.tolist(), strict=True):
        value = value_key(key)
        if at < 0 and not clashes and value is not None and values[value] > 1:
            rivals = [position for position, each in enumerate(truth_stems) if value_key(each) == value]
            clashes += [*(truth[position].title for position in rivals), image.title]
    return ImageLinks(index, "name", tuple(clashes))


def _place(image: Image) -> tuple[str, ...]:
    return folders(image.title)[-1:]


def _frame(image: Image) -> Hashable:
    number = value_key(stem_key(image.title))
    return number and (_place(image), number)


def _share_folders(truth: Sequence[Image], other: Sequence[Image]) -> bool:
    ours, theirs = ({*map(_place, side)} for side in (truth, other))
    return () not in ours | theirs and bool(ours & theirs) and len(ours | theirs) > 1


def _groups(keys: Sequence[str]) -> dict[str, list[int]]:
    groups = defaultdict(list)
    for position, key in enumerate(keys):
        groups[key].append(position)
    return groups


def _tell_apart(truth: Sequence[Image], other: Sequence[Image]) -> Ints:
    index = np.full(len(other), -1)
    for key in _finer_keys():
        _link_unique([*map(key, truth)], [*map(key, other)], index)
        if (index >= 0).all():
            break
    return index


def _finer_keys() -> Iterator[Callable[[Image], Hashable]]:
    yield lambda image: image.title.replace("\\", "/")
    for depth in range(_DEEPEST_FOLDER, 0, -1):
        for detail in (base_name, stem_key):
            yield (
                lambda image, depth=depth, detail=detail: (  # type: ignore[misc]
                    (folders(image.title)[-depth:], detail(image.title)) if folders(image.title) else None
                )
            )
    yield lambda image: image.id
    yield lambda image: base_name(image.title)
    yield lambda image: base_name(image.title).casefold()
    yield lambda image: stem(image.title)


def _link_unique(truth_keys: Sequence[Hashable], other_keys: Sequence[Hashable], index: Ints) -> None:
    """Link the images, not yet linked, whose key occurs once on each side."""
    truth_counts, other_counts = Counter(truth_keys), Counter(other_keys)
    taken = set(index.tolist())
    position = {key: at for at, key in enumerate(truth_keys) if truth_counts[key] == 1 and at not in taken}
    position.pop(None, None)
    found = np.array([position.get(key, -1) if other_counts[key] == 1 else -1 for key in other_keys], int)
    np.copyto(index, found, where=index < 0)
