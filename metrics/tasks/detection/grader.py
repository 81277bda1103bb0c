"""Marking detections."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from metrics.core.estimates import LEAST_RESAMPLES, estimate
from metrics.core.fields import where_json, where_text
from metrics.detection.comparison.trackers import tracker_notices
from metrics.detection.evaluation import Evaluation
from metrics.detection.geometry.choice import default_geometry, usual_geometries
from metrics.detection.geometry.keypoints import KEYPOINTS
from metrics.detection.geometry.measure import BOX
from metrics.detection.geometry.registry import GEOMETRIES
from metrics.detection.rule_notices import still_true
from metrics.detection.subsets.images import groups_of, narrowed
from metrics.detection.subsets.scorers import METRICS, TRACK_METRICS, metric_name, scorer_of
from metrics.detection.subsets.slices import slice_rows, slices_of
from metrics.detection.tracking.tracks import checked_tracks
from metrics.messages import InputError, Message, Notice
from metrics.options import Options
from metrics.project.draft import Draft
from metrics.project.entry import Entry
from metrics.project.grading import Grade, Grader, content_digest, only_model
from metrics.project.task import SavedView
from metrics.readers.detection.joining.image_doubts import unlabelled_question
from metrics.readers.files.file import File
from metrics.readers.files.sources import PICTURE_SUFFIXES
from metrics.tasks.detection.rules import protocol_of


class DetectionGrader(Grader):
    metrics = (*METRICS, *TRACK_METRICS)

    def __init__(self, draft: Draft[Any], options: Options, view: SavedView) -> None:
        super().__init__(draft, options, view)
        assert draft.truth
        self.measure = options.metric or "map"
        if self.measure in TRACK_METRICS and "confidence" not in options.given:
            self.options = options = options.updated({"confidence": 0})
        # All are marked on the same images, so no submission raises the question of which.
        self._chose_images = which = draft.truth.options.get("score_images")
        if which == "detected":
            raise InputError(
                Message("Each submission would be marked on images of its own choice."),
                Message("Choose other images (--score-images)."),
            )
        self.draft = self.draft.changed([draft.truth], {"score_images": which or "all"})
        # Scored against no detections, so that a fault of the truth is not laid on every student.
        nothing = draft.truth.found[""].take(np.zeros(0, dtype=int)).changed(notices=())
        project = self.draft.join([Entry("", "model", found={"": nothing}, names={"": "nothing"})])
        assert project
        self._blank, self._truth_notices = (
            narrowed(project.models["nothing"], options.where),
            project.truth.notices,
        )
        self._is_open = not (options.geometry or options.sigmas or view.get("geometry"))
        # The truth alone decides, so that no mark depends on what others hand in. Any COCO truth has masks,
        # but only one for poses has keypoints.
        is_for_poses = KEYPOINTS.name in usual_geometries(self._blank)
        usual = KEYPOINTS.name if is_for_poses else default_geometry([self._blank])
        self._score_by(usual if self._is_open else options.geometry)
        slices_of(self._blank, options.slice_by)  # It refuses an unknown field.
        if self.measure in TRACK_METRICS:
            checked_tracks(self._blank, is_truth=True)

    @property
    def settings(self) -> dict[str, Any]:
        protocol, options = self.protocol, self.options
        return {
            "protocol": protocol.name,
            "geometry": protocol.geometry,
            **({"sigmas": list(protocol.sigmas)} if protocol.sigmas else {}),
            "iou": options.iou,
            "confidence": options.confidence,
            "max_detections": protocol.max_detections,
            "where": where_json(options.where),
            "group_by": groups_of(self._blank).field or None,
        }

    def could_be_answer(self, file: File) -> bool:
        return file.suffix not in (*PICTURE_SUFFIXES, ".npy")

    def grade(self, source: Any, repair: Mapping[str, Any]) -> Grade:
        project, options = self.joined(source, repair), self.options
        dataset = narrowed(only_model(project.models), options.where)
        point = Evaluation(dataset, self.protocol).at(iou=options.iou, confidence=options.confidence)
        found, counts, own = dataset.predictions, point.counts, only_model(project.detections).name
        rows = np.column_stack([found.image, found.label, found.corners.round(2), found.score.round(4)])
        notices = [
            n for n in point.notices if n.values.get("file") == own or n in point.evaluation.protocol_notices
        ]
        if not self._chose_images and any(n.code == "images_unlabelled" for n in point.notices):
            problem = Message("A submission is sure of objects on images that have no labels.")
            raise unlabelled_question(problem, self._blank.objects.origin.name)
        if self._is_open and (usual := default_geometry([dataset])) not in (BOX.name, self.protocol.geometry):
            notices = [each for each in notices if each.code != "other_geometry"]
            notices.append(
                Notice(
                    "marked_by_other_shape",
                    "It holds {own}, and is marked by {shapes} like everyone. To mark all by its shapes, set "
                    "the geometry (--geometry {geometry}).",
                    own=GEOMETRIES[usual].noun,
                    shapes=GEOMETRIES[self.protocol.geometry].noun,
                    geometry=usual,
                )
            )
        values = {"map": point.map, "ap50_95": point.evaluation.averages["AP"]}
        values |= {name: getattr(counts, name) for name in ("precision", "recall", "f1")}
        shown: Sequence[str] = ("ap50_95", "precision", "recall")
        if self.measure in TRACK_METRICS:
            values, shown = point.tracking.summary, ("hota", "deta", "assa", "mota", "idf1")
            notices = [each for each in tracker_notices(point) if each.values.get("file") == own]
            rows = np.column_stack([rows, checked_tracks(dataset, is_truth=False).of_row])
        return Grade(
            values[self.measure],
            {name: values[name] for name in shown if name != self.measure},
            content_digest(rows[np.lexsort(rows.T)]),
            estimate(scorer_of(point, self.measure), LEAST_RESAMPLES).overall,
            tuple(notices),
            point.per_class.query("objects > 0")[["name", "ap", "precision", "recall"]],
            point.error_types[["type", "cost"]] if self.measure == "map" else None,
            slice_rows(point, slices_of(dataset, options.slice_by)) if options.slice_by else [],
            np.unique(found.image.astype(np.int64) << 32 | found.label),
        )

    def _score_by(self, geometry: str | None) -> None:
        options = self.options
        self.protocol = protocol = protocol_of(
            options.updated({"geometry": geometry}), [self._blank], self.view
        )
        Evaluation(self._blank, protocol)  # It refuses a truth without that geometry.
        self.notices = tuple(each for each in self._truth_notices if still_true(each, protocol))
        self.notices += groups_of(self._blank).notices
        self.measure_name = metric_name(self.measure, protocol, options.iou)
        parts = (
            protocol.name,
            protocol.geometry,
            where_text(options.where),
            f"{protocol.overlap_name} {options.iou:g}",
        )
        at_iou = " · ".join(filter(None, parts))
        self.rules = Message("{at_iou} · confidence {value}", at_iou=at_iou, value=f"{options.confidence:g}")
        if self.draft.shared.get("thresholds"):
            self.rules = Message("{at_iou} · confidence by class", at_iou=at_iou)
