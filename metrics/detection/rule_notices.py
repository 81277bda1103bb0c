"""What a reader should know about the protocol and the geometry that made a result."""

from __future__ import annotations

from collections.abc import Iterator

from metrics.detection.dataset import Dataset
from metrics.detection.geometry.choice import usual_geometries
from metrics.detection.geometry.registry import GEOMETRIES
from metrics.detection.matching.exemptions import lists_checked_classes
from metrics.detection.matching.matcher import Matcher
from metrics.detection.protocols import PROTOCOLS, Protocol
from metrics.messages import Notice


def tool_protocol(dataset: Dataset) -> str | None:
    """The protocol of the tool that the files seem to come from, where that is not the default's."""
    truth, found = dataset.objects, dataset.predictions
    if lists_checked_classes(dataset):
        return "lvis"
    is_its_json = found.format == "coco-results" and (
        truth.format.startswith("yolo") or found.origin.name.endswith("predictions.json")
    )
    if is_its_json or found.format.startswith("yolo"):
        return "ultralytics"
    return "dota" if truth.format.startswith("dota") else None


def still_true(notice: Notice, protocol: Protocol) -> bool:
    """The readers do not know the rules, and some of their notices hold only for the default ones."""
    if notice.code in ("rotated_boxes", "polygons_as_boxes"):
        return not protocol.scores_shapes
    if notice.code == "zero_area":
        return GEOMETRIES[protocol.geometry].uses_box_area
    return not (notice.code == "lvis_rules" and protocol.is_federated)


def rule_notices(matcher: Matcher) -> Iterator[Notice]:
    dataset, protocol = matcher.dataset, matcher.protocol
    yield from matcher.geometry.notices
    if (dropped := matcher.ranking.dropped) and protocol.cap_scope == "image":
        yield Notice(
            "detections_capped",
            "The limit of {cap} per image dropped {count:,} detection. Set the maximum to 0 "
            "(--max-detections 0) to keep them all.",
            "The limit of {cap} per image dropped {count:,} detections. Set the maximum to 0 "
            "(--max-detections 0) to keep them all.",
            cap=protocol.max_detections,
            count=dropped,
        )
    elif dropped:
        yield Notice(
            "detections_capped",
            "The limit of {cap} per image and class dropped {count:,} detection. Set the maximum to 0 "
            "(--max-detections 0) to keep them all.",
            "The limit of {cap} per image and class dropped {count:,} detections. Set the maximum to 0 "
            "(--max-detections 0) to keep them all.",
            cap=protocol.max_detections,
            count=dropped,
        )
    if difficult := int((dataset.objects.difficult & matcher.counted).sum()):
        yield Notice(
            "difficult_counted",
            "{count:,} object marked difficult counts as an ordinary one under {protocol}. The voc and dota "
            "protocols ignore it.",
            "{count:,} objects marked difficult count as ordinary ones under {protocol}. The voc and dota "
            "protocols ignore them.",
            count=difficult,
            protocol=protocol.name,
        )
    if protocol.adds_a_pixel and not dataset.in_pixels:
        yield Notice(
            "plus_one_left_out",
            "The boxes are normalised and the image sizes are unknown, so VOC's extra pixel is "
            "left out. Give the images or their sizes to include it.",
        )
    if protocol.is_federated and not lists_checked_classes(dataset):
        yield Notice(
            "lvis_lists_missing",
            "The truth does not list the classes that are absent from each image, as LVIS does, so every "
            "class counts as checked on every image.",
        )
    yield from _offers(dataset, protocol)


def _offers(dataset: Dataset, protocol: Protocol) -> Iterator[Notice]:
    geometry = usual_geometries(dataset)[-1]
    if not protocol.scores_shapes and len(dataset.predictions) and geometry != protocol.geometry:
        yield Notice(
            "other_geometry",
            "Only the boxes are scored, and both sides also have {shapes}. To score those, set the geometry "
            "(--geometry {geometry}).",
            shapes=GEOMETRIES[geometry].noun,
            geometry=geometry,
        )
    tool = tool_protocol(dataset)
    # The reader of LVIS's files has said so already.
    if tool and not PROTOCOLS[tool].is_federated and protocol.has_coco_summary:
        yield Notice(
            "other_protocol",
            "These files look like those of {tool}, which scores by other rules. For its numbers, set the "
            "protocol (--protocol {protocol}).",
            tool=PROTOCOLS[tool].tool,
            protocol=tool,
        )
