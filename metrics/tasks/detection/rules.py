"""The rules that a project is scored by: those that are asked for, and else those of its saved view."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress

from metrics.detection.dataset import Dataset
from metrics.detection.evaluation import Evaluation
from metrics.detection.geometry.choice import geometries_of, protocol_for
from metrics.detection.model_result import Provenance
from metrics.detection.protocols import Protocol, checked_sigmas
from metrics.options import Options
from metrics.project.task import SavedView
from metrics.tasks.detection.project import Project


def protocol_of(options: Options, datasets: Collection[Dataset], view: SavedView) -> Protocol:
    """The view gives a geometry and sigmas that are left out. As on a page, it drops what the data lack."""
    name, cap, geometry, sigmas = options.protocol, options.max_detections, options.geometry, options.sigmas
    if geometry is None and sigmas is None and "geometry" in view:
        geometry = next((each for each in geometries_of(datasets) if each == view["geometry"]), None)
    rules = protocol_for(datasets, name, cap, geometry, sigmas)
    if rules.uses_sigmas and sigmas is None:
        with suppress(ValueError):
            return protocol_for(
                datasets, name, cap, rules.geometry, checked_sigmas(str(view.get("sigmas", "")))
            )
    return rules


def evaluations(project: Project, options: Options, view: SavedView) -> dict[str, Evaluation]:
    protocol = protocol_of(options, project.models.values(), view)
    return {
        name: Evaluation(each, protocol, Provenance(project, name)) for name, each in project.models.items()
    }
