"""Detection: boxes, masks and keypoints against a ground truth."""

from collections.abc import Sequence

from metrics.options import OPTIONS
from metrics.project.task import Task
from metrics.readers.detection.boxes.annotations import Annotations
from metrics.readers.detection.formats import FORMATS
from metrics.readers.files.file import File
from metrics.tasks.detection import dropped, inputs, project, rules, saved
from metrics.tasks.detection.grader import DetectionGrader

TASK = Task(
    key="detection",
    formats=FORMATS,
    roles={
        "truth": Annotations,
        "model": Annotations,
        "images": Sequence[File],
        **{name: OPTIONS[name].kind.holds for name in ("class_names", "image_sizes", "metadata")},
    },
    joined=project.Project,
    unnamed="the detections",
    read=inputs.read,
    join=project.join,
    evaluate=rules.evaluations,
    grader=DetectionGrader,
    check=saved.check,
    file_is_input=False,
    take=dropped.take,
    opened=inputs.with_names_opened,
    finish=inputs.layout_where_open,
    needless=inputs.needless_options,
    photos=lambda joined: [*joined.photos.values(), *joined.videos],
    without_photos=saved.sizes_of_photos,
)
