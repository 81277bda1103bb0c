"""Detection's pages, samples and places for files."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from urllib.parse import urlencode

from dashboard.i18n.language import later
from dashboard.state.project_cache import ProjectCache
from dashboard.state.query import EXPORT_PARAMETERS, GOAL_PARAMETERS, MATRIX_PARAMETERS
from dashboard.state.startup import cache_of
from dashboard.state.view import View, usual_metric
from dashboard.task_pages import Page, Place, Sample, TaskPages
from dashboard.write_up import WriteUp
from metrics.detection.comparison.models import Comparison
from metrics.detection.comparison.trackers import Trackers
from metrics.detection.evaluation import Evaluation
from metrics.detection.operating_point import OperatingPoint
from metrics.detection.tracking.tracks import true_tracks
from metrics.options import Options
from metrics.project.work import Work
from metrics.tasks.detection.project import Project, work_of

_STREET_MODELS = ("street/eager.json", "street/careful.json", "street/budget.csv")


def _maps(project: Project) -> dict[str, float]:
    """Through the pages' cache, which needs the same evaluations next."""
    return {view.model: view.point.map for view in View.from_query(cache_of(project), {}).every_model()}


def _shown(result: object) -> tuple[Work, str] | None:
    if not (found := _work_and_view(result)):
        return None
    query = found[1].to_query() | {"metric": ""}
    return found[0], "?" + urlencode({key: value for key, value in query.items() if value}, doseq=True)


def _write_up(result: object, options: Options, models: Sequence[str]) -> WriteUp:
    from dashboard.output.standings import standings
    from dashboard.output.write_ups.detection import chosen_views, detection_write_up

    found = _work_and_view(result)
    assert found
    view = replace(found[1], metric=usual_metric(found[1].cache.project, found[1].protocol))
    return detection_write_up(standings(chosen_views(view, models)))


def _work_and_view(result: object) -> tuple[Work, View] | None:
    if not (points := _points_in(result)):
        return None
    if len({(each.iou, each.confidence) for each in points.values()}) > 1:
        raise ValueError("The models are at different thresholds. Give all the same iou and confidence.")
    name, point = next(iter(points.items()))
    first, provenances = point.evaluation, {key: each.evaluation.provenance for key, each in points.items()}
    work = work_of(provenances, {key: each.thresholds for key, each in points.items()})
    classes = () if first.selected.all() else tuple(first.classes)
    settings = name, first.protocol, point.iou, point.confidence, classes
    view = View(ProjectCache(work.joined("detection")), *settings, where=first.provenance.where)
    return work, view


def _points_in(result: object) -> Mapping[str, OperatingPoint]:
    if isinstance(result, Trackers):
        return result.points
    if isinstance(result, OperatingPoint):
        return {result.evaluation.provenance.model: result}
    if isinstance(result, Evaluation):
        return _points_in(result.at())
    models = result.models if isinstance(result, Comparison) else result
    if not isinstance(models, Mapping):
        return {}
    points = {str(name): each.at() if isinstance(each, Evaluation) else each for name, each in models.items()}
    return points if all(isinstance(each, OperatingPoint) for each in points.values()) else {}


PAGES = TaskPages(
    about=later("Finding objects in images: boxes, masks or keypoints."),
    pages={
        "overview": Page(
            later("Overview"), later("How good the model is, and what matters most about it."), "quality"
        ),
        "curves": Page(
            later("Curves"), later("How precision and recall trade off as the confidence moves."), "quality"
        ),
        "classes": Page(later("Classes"), later("How good the model is on each class."), "quality"),
        "video": Page(
            later("Video"),
            later("Who is missed, for how long, and who is taken for whom."),
            "quality",
            lambda project: true_tracks(next(iter(project.models.values()))) is not None,
        ),
        "images": Page(
            later("Images"), later("The mistakes as pictures. Click one to see its whole image."), "faults"
        ),
        "errors": Page(
            later("Errors"), later("What each kind of mistake costs, and which objects are hard."), "faults"
        ),
        "confusion": Page(later("Confusion"), later("Which class is taken for which."), "faults"),
        "slices": Page(
            later("Slices"), later("The kinds of image that the model is weak on, such as night."), "faults"
        ),
        "compare": Page(later("Compare"), later("Which model is best, and how sure that is."), "choice"),
        "threshold": Page(later("Threshold"), later("Which confidence threshold meets your goal."), "choice"),
        "export": Page(
            later("Export"),
            later("Tables and figures for a paper, and one page for whoever decides."),
            "choice",
        ),
        "data": Page(later("Data"), later("Add your files, and check how they were understood."), "data"),
        "labels": Page(
            later("Labels"), later("Labels in your ground truth that look wrong, to review and fix."), "data"
        ),
    },
    tips=(
        later("The **IoU threshold** is how much a detection must overlap an object to count as right."),
        later("The **confidence threshold** drops the detections that the model is less sure of."),
        later("In pictures, the truth is dotted and detections are solid."),
        later("Click a cell of a matrix, or a class, to see the cases behind it."),
    ),
    places=(
        Place(
            "truth",
            "truth",
            later("Ground truth"),
            later("COCO, YOLO, VOC, CVAT, Label Studio, a table, a zip, or a saved project."),
            "image,label,x1,y1,x2,y2\na.jpg,cat,10,20,110,90",
        ),
        Place(
            "detections",
            "model",
            later("Detections"),
            later("COCO results, predictions.json, a table, text files or a zip. Each upload adds a model."),
            "image,label,x1,y1,x2,y2,score\na.jpg,cat,12,18,108,95,0.93",
        ),
    ),
    samples={
        "street": Sample(
            later("Upright boxes"),
            later("Synthetic street sample"),
            ("street/ground_truth.json", *_STREET_MODELS),
            "street/images",
        ),
        "masks": Sample(
            later("Masks"),
            later("Synthetic garden sample"),
            ("masks/ground_truth.json", "masks/coarse.json", "masks/fine.json"),
            "masks/images",
        ),
        "rotated": Sample(
            later("Rotated"),
            later("Synthetic harbour sample"),
            ("rotated/labelTxt", "rotated/askew", "rotated/steady"),
            "rotated/images",
        ),
        "keypoints": Sample(
            later("Keypoints"),
            later("Synthetic pose sample"),
            ("keypoints/ground_truth.json", "keypoints/mirrored.json", "keypoints/sharp.json"),
            "keypoints/images",
        ),
        "tracks": Sample(
            later("Trackers"),
            later("Synthetic tracking sample"),
            ("tracks/truth", "tracks/finder", "tracks/follower"),
        ),
        "clips": Sample(
            later("Videos, seeds and costs"),
            later("Synthetic clips sample"),
            (
                "clips/ground_truth.json",
                *(f"clips/{size}-seed{n}.csv" for size in ("large", "small") for n in "123"),
            ),
            costs="clips/costs.csv",
        ),
        "labels": Sample(
            later("Label errors"),
            later("Synthetic street sample, with planted label errors"),
            ("street/flawed_truth.json", *_STREET_MODELS),
            "street/images",
        ),
    },
    lasting=(
        *("sample", "model", "protocol", "geometry", "sigmas", "classes", "iou", "confidence"),
        *("max_detections", "where", "metric", "baseline", "own_best", "cost", "budget"),
        *(*GOAL_PARAMETERS, *MATRIX_PARAMETERS, *EXPORT_PARAMETERS),
    ),
    marking_options=("metric", "protocol", "geometry", "iou", "confidence", "columns"),
    headline=later("mAP at IoU 0.5"),
    scores=_maps,
    changes=lambda old, new: ("compare", {"tab": "changes", "baseline": old, "model": new}),
    shown=_shown,
    write_up=_write_up,
)
