"""The draft of a detection project."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from metrics.messages import InputError, Message, NeedsChoice
from metrics.project.drafts.draft import Draft, Entry, Role, Scored
from metrics.project.drafts.uploads import read_entry
from metrics.project.project import Project, assemble, short_name
from metrics.readers.detection.joining.checks import has_real_scores
from metrics.readers.detection.parts.annotations import Annotations
from metrics.readers.detection.parts.class_lists import read_names
from metrics.readers.detection.parts.options import ReadingOptions
from metrics.readers.detection.uploads import completes, group_uploads
from metrics.readers.files.sources import Source, Upload

_FEWEST_MATCHES = 0.1


@dataclass(frozen=True, eq=False)
class DetectionDraft(Draft[Project]):
    SHARED = ("class_map", "skip_invalid")
    JOINING = ("score_column", "class_offset", "class_order", "join_by", "split")

    @classmethod
    def of(cls, project: Project, *, is_sample: bool = False) -> DetectionDraft:
        def entry(boxes: Annotations, role: Role, **more: Any) -> Entry:
            options = {k: v for k, v in boxes.options.given.items() if k != "skip_invalid"} | more.pop(
                "options", {}
            )
            return Entry(
                short_name(boxes.origin.source), role, (), options, {"": boxes}, is_sample=is_sample, **more
            )

        given = project.options.given
        entries = [
            entry(project.truth, "truth", options={"split": given["split"]} if "split" in given else {})
        ]
        entries += [entry(boxes, "model", names={"": name}) for name, boxes in project.detections.items()]
        beside: dict[Role, Any] = {
            "images": project.photo_files,
            "image_sizes": given.get("image_sizes"),
            "metadata": given.get("metadata"),
        }
        entries += [
            Entry("", role, found={"": each}, is_sample=is_sample) for role, each in beside.items() if each
        ]
        draft = cls(tuple(entries), {name: given[name] for name in cls.SHARED if name in given})
        draft.__dict__["scored"] = Scored(project, {})
        return draft

    @property
    def awaits_truth(self) -> bool:
        """One's own detections are not scored against the sample unless one asks."""
        is_mixed = not all(entry.is_sample for entry in self.with_role("model"))
        return self.truth is None or (self.truth.is_sample and is_mixed)

    def against_sample(self) -> DetectionDraft:
        return replace(
            self,
            entries=tuple(
                replace(each, is_sample=each.role != "truth" or each.is_sample) for each in self.entries
            ),
        )

    def take(self, uploads: Sequence[Upload], role: Role) -> DetectionDraft:
        draft = self
        for group in group_uploads(uploads, role):
            entry = draft._read_if_new(Entry(*group))  # type: ignore[arg-type]
            if entry.role == "class_names" and entry.error is None:
                draft = draft._with_names(entry, is_truth=role == "truth")
            elif whole := draft._whole_of(entry):
                grown = draft._read(replace(whole, uploads=(*whole.uploads, *entry.uploads)))
                draft = draft.replaced(whole, draft._named(grown, instead_of=whole))
            else:
                draft = draft.added(entry)
        return draft._without_sample()

    def changed(self, entries: Sequence[Entry], changes: Mapping[str, Any]) -> DetectionDraft:
        for option in changes.keys() & {"class_names", "truth_class_names"}:
            if changes[option] is not None:
                read_names(changes[option])  # A wrong file is refused here, and its control stays.
        return super().changed(entries, changes)._without_sample()

    def moved(self, entry: Entry, role: Role) -> DetectionDraft:
        """The same files in another role."""
        return self.removed(entry).added(self._as(entry, role))._without_sample()

    def swapped(self, model: Entry, truth: Entry) -> DetectionDraft:
        return self.moved(truth, "model").moved(model, "truth")

    def named_by(self, names: Entry, owners: Sequence[Entry]) -> DetectionDraft:
        return self.removed(names).changed(owners, {"class_names": names.uploads[0]})

    def options_of(self, entry: Entry) -> ReadingOptions:
        own = {name: value for name, value in entry.options.items() if name != "is_confirmed"}
        return ReadingOptions(**own, skip_invalid=bool(self.shared.get("skip_invalid")))

    def parts(self, entries: Sequence[Entry]) -> tuple[Annotations, dict[str, Annotations], ReadingOptions]:
        """What `assemble` takes."""
        assert self.truth
        beside = {
            role: {key: row for entry in self.with_role(role) for key, row in entry.found.get("", {}).items()}
            for role in ("image_sizes", "metadata")
        }
        options = ReadingOptions(
            **self.shared,
            split=self.truth.options.get("split"),
            image_sizes=beside["image_sizes"] or None,
            metadata=beside["metadata"] or None,
            images=Source("", (), tuple(self.photos)) if self.photos else None,
        )
        models = {
            n: boxes.changed(options=self.options_of(e)) for e in entries for n, boxes in e.models.items()
        }
        return self.truth.found[""].changed(options=self.options_of(self.truth)), models, options

    def _join(self, entries: Sequence[Entry]) -> Project | None:
        return assemble(*self.parts(entries)) if entries and not self.awaits_truth else None

    def _read(self, entry: Entry) -> Entry:
        try:
            found = read_entry(entry, self.options_of(entry))
            truth = found[""] if entry.role == "truth" else None
            if truth is not None and has_real_scores(truth) and not entry.options.get("is_confirmed"):
                raise NeedsChoice(
                    Message("It has scores, so it looks like a model's output and not a ground truth."),
                    Message("Settle it below."),
                    options=["role"],
                    file=entry.name,
                )
        except InputError as error:
            headings = error.headings if isinstance(error, NeedsChoice) else ()
            return replace(
                entry, found={}, error=error.with_traceback(None), columns=headings or entry.columns
            )
        first = next(iter(found.values()))
        columns, sheets = (
            (first.hints.headings, first.hints.sheets) if isinstance(first, Annotations) else ((), ())
        )
        return replace(entry, found=found, error=None, columns=columns, sheets=sheets)

    def _as(self, entry: Entry, role: Role) -> Entry:
        return Entry(entry.name, role, entry.uploads, found={} if entry.uploads else entry.found)

    def _without_sample(self) -> DetectionDraft:
        """The sample gives way to a truth of one's own."""
        if self.truth is None or self.truth.is_sample or not any(each.is_sample for each in self.entries):
            return self
        own = (each for each in self.entries if each.uploads or not each.is_sample)
        return replace(self, entries=tuple(replace(each, is_sample=False) for each in own))

    def _whole_of(self, part: Entry) -> Entry | None:
        """The entry that lacks this class's file, or this one image's."""
        rivals = [each for each in self.in_use if each.role == part.role and each.uploads]
        is_boxes = part.role in ("truth", "model") and part.found
        lacking = (
            e for e in reversed(rivals) if completes(part.uploads, {**part.found}, e.uploads, {**e.found})
        )
        return next(lacking, None) if is_boxes else None

    def _with_names(self, names: Entry, *, is_truth: bool) -> DetectionDraft:
        """Used unasked only for a truth that lacks names, or where they make waiting models match."""
        draft = self.added(names)
        names, truth = draft.entries[-1], draft.truth
        if (
            is_truth
            and truth
            and not truth.is_sample
            and all(each.name is None for each in truth.found[""].labels)
        ):
            return draft.named_by(names, [truth])
        owners = [entry for entry in draft.with_role("model") if entry in self.scored.waiting]
        tried = draft.named_by(names, owners) if owners and not is_truth else None
        project = tried.scored.result if tried else None
        mended = (
            [project.summary.models.get(name) for entry in owners for name in entry.models] if project else []
        )
        return tried if tried and any(each and each.matched >= _FEWEST_MATCHES for each in mended) else draft
