"""Sorting the files that are dropped on a page into a draft."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from metrics.project.draft import Draft
from metrics.project.entry import SIDES, Entry
from metrics.readers.detection.uploads import completes, group_uploads
from metrics.readers.files.sources import Upload

_FEWEST_MATCHES = 0.1


def take(draft: Draft[Any], uploads: Sequence[Upload], role: str) -> Draft[Any]:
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
