"""Sorting the files that are dropped on a page into a draft."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from metrics.project.draft import Draft
from metrics.project.entry import SIDES, Entry
from metrics.readers.detection.boxes.video_names import video_name
from metrics.readers.detection.joining.checks import has_real_scores
from metrics.readers.detection.uploads import completes, group_uploads
from metrics.readers.files.sources import PICTURE_SUFFIXES, Upload, shared_name

_FEWEST_MATCHES = 0.1


def take(draft: Draft[Any], uploads: Sequence[Upload], role: str) -> Draft[Any]:
    has_folder = role in SIDES and any("/" in each.name for each in uploads)
    for side, files in (_folders_by_side if has_folder else _by_side)(draft, uploads, role):
        draft = _take(draft, files, side)
    return _with_videos_together(draft)


def _with_videos_together(draft: Draft[Any]) -> Draft[Any]:
    """Loose files that are named after different videos of the truth are one tracker's, and no rivals."""
    images = draft.truth.found[""].images if draft.truth else ()
    known = {str(image.fields["video"]).casefold() for image in images if "video" in (image.fields or ())}
    runs: list[tuple[list[Entry], set[str]]] = []
    for entry in draft.with_role("model") if len(known) > 1 else ():
        paths = [each.name if isinstance(each, Upload) else each.path for each in entry.files]
        own = {video_name(path).casefold() for path in paths}
        if not own or not own <= known or any("/" in path for path in paths):
            continue
        if not runs or runs[-1][1] & own:
            runs.append(([], set()))
        runs[-1][0].append(entry)
        runs[-1][1].update(own)
    for (first, *others), _ in runs:
        if others:
            files = tuple(file for each in (first, *others) for file in each.files)
            draft = replace(draft, entries=tuple(each for each in draft.entries if each not in others))
            draft = draft.read_again(first, files=files, name=shared_name([f.name for f in files]), names={})
    return draft


def _by_side(
    draft: Draft[Any], uploads: Sequence[Upload], role: str
) -> Sequence[tuple[str, Sequence[Upload]]]:
    """A truth and its models may be dropped together, on either place. Scores tell them apart."""
    groups = (
        [each for each in group_uploads(uploads, "model") if each.role == "model"] if role in SIDES else []
    )
    if len(groups) < 2:
        return [(role, uploads)]
    found = [draft.read(Entry(*each)).found.values() for each in groups]
    scored = [group for group, models in zip(groups, found, strict=True) if any(map(has_real_scores, models))]
    plain = [group for group, models in zip(groups, found, strict=True) if models and group not in scored]
    # Among detections, one without scores is the truth only where none is there, or it is the same again.
    is_truth = len(plain) == 1 and (
        draft.truth is None or _digests(draft.truth) == _digests(draft.read(Entry(*plain[0])))
    )
    if not scored or not (role == "truth" or is_truth):
        return [(role, uploads)]
    everywhere = set.intersection(*(set(each.uploads) for each in groups))  # Such as a names file.
    models = {
        upload
        for group in groups
        if group in scored or (role == "model" and group not in plain)
        for upload in group.uploads
    }
    truth = [each for each in uploads if each not in models - everywhere]
    return [("truth", truth)] * bool(truth) + [("model", [each for each in uploads if each in models])]


def _folders_by_side(
    draft: Draft[Any], uploads: Sequence[Upload], role: str
) -> Sequence[tuple[str, Sequence[Upload]]]:
    """The same where there are folders: what has scores is a model, if something beside it has none."""
    tops = {each.name.partition("/")[0] for each in uploads}
    # One folder of detections is one run, whatever else it holds.
    if role == "model" and (len(tops) == 1 or draft.truth):
        return [(role, uploads)]
    start = len(f"{min(tops)}/") if len(tops) == 1 else 0
    inner = {each.name[start:]: each for each in sorted(uploads, key=lambda each: each.name)}
    parts = _parts([replace(each, name=name) for name, each in inner.items()])
    if len(parts) < 2:
        return [(role, uploads)]
    found = [draft.read(Entry(part[0].name, "model", tuple(part))).found.values() for part in parts]
    scored = [part for part, models in zip(parts, found, strict=True) if any(map(has_real_scores, models))]
    plain = [part for part, models in zip(parts, found, strict=True) if models and part not in scored]
    if not (scored and plain) or (role == "model" and len(plain) > 1):
        return [(role, uploads)]
    taken = {each.name for part in scored for each in part}
    truth = [each for name, each in inner.items() if name not in taken]
    return [("truth", truth), *(("model", part) for part in scored)]


def _parts(uploads: Sequence[Upload]) -> list[Sequence[Upload]]:
    """What could each be a model: the folders that hold more than photos, and the loose files' groups."""
    folders = defaultdict(list)
    for each in uploads:
        folders[each.name.partition("/")[0] if "/" in each.name else ""].append(each)
    # A loose names file stays with the truth.
    loose = group_uploads([each for each in folders.pop("", []) if not _lists_names(each)], "model")
    return [
        *(files for files in folders.values() if not all(map(_is_photo, files))),
        *(group.uploads for group in loose if group.role == "model"),
    ]


def _lists_names(upload: Upload) -> bool:
    return next(group_uploads([upload], "model")).role == "class_names"


def _is_photo(upload: Upload) -> bool:
    return upload.name.lower().endswith(tuple(PICTURE_SUFFIXES))


def _digests(entry: Entry) -> set[str]:
    return set(entry.digests.values())


def _take(draft: Draft[Any], uploads: Sequence[Upload], role: str) -> Draft[Any]:
    for group in group_uploads(uploads, role):
        entry = draft.read_if_new(Entry(*group))
        if entry.role == "class_names" and entry.error is None:
            draft = _with_names(draft, entry, is_truth=role == "truth")
        elif whole := _lacking(draft, entry):
            draft = draft.read_again(whole, files=(*whole.files, *entry.files))
        else:
            draft = draft.added(entry)
    return draft


def named_by(draft: Draft[Any], names: Entry, owners: Sequence[Entry]) -> Draft[Any]:
    """Give a names file to the inputs whose class ids it names."""
    file = names.opened().files[0]
    return draft.removed(names).changed(owners, {"class_names": Upload(file.base, file.read())})


def _lacking(draft: Draft[Any], part: Entry) -> Entry | None:
    """The entry that lacks this class's file, or this one image's."""
    if part.role not in SIDES or not part.found:
        return None
    rivals = [each for each in reversed(draft.in_use) if each.role == part.role and each.files]
    return next((e for e in rivals if completes(part.files, {**part.found}, e.files, {**e.found})), None)  # type: ignore[arg-type]


def _with_names(before: Draft[Any], names: Entry, *, is_truth: bool) -> Draft[Any]:
    """Used unasked only for a truth that lacks names, or where they make waiting models match."""
    draft = before.added(names)
    names, truth = draft.entries[-1], draft.truth
    if is_truth and truth and all(each.name is None for each in truth.found[""].labels):
        return named_by(draft, names, [truth])
    owners = [entry for entry in draft.with_role("model") if entry in before.scored.waiting]
    if is_truth or not owners:
        return draft
    tried = named_by(draft, names, owners)
    summaries = tried.scored.result.summary.models if tried.scored.result else {}
    matched = [summaries[name].matched for entry in owners for name in entry.models if name in summaries]
    return tried if max(matched, default=0) >= _FEWEST_MATCHES else draft
