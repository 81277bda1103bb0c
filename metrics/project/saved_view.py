"""What scoring takes from the view that a project was saved at."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress

from metrics.detection.dataset import Dataset
from metrics.detection.geometry.choice import geometries_of, protocol_for
from metrics.detection.protocols import Protocol, checked_sigmas

SavedView = Mapping[str, str | list[str]]
"""The URL's parameters."""


def protocol_in(
    view: SavedView,
    datasets: Collection[Dataset],
    name: str,
    max_detections: int | None = None,
    geometry: str | None = None,
    sigmas: Iterable[float] | None = None,
) -> Protocol:
    """The view gives a geometry and sigmas that are left out. As on a page, it drops what the data lack."""
    if geometry is None and sigmas is None and "geometry" in view:
        geometry = next((each for each in geometries_of(datasets) if each == view["geometry"]), None)
    rules = protocol_for(datasets, name, max_detections, geometry, sigmas)
    if rules.uses_sigmas and sigmas is None:
        with suppress(ValueError):
            saved = checked_sigmas(str(view.get("sigmas", "")))
            return protocol_for(datasets, name, max_detections, rules.geometry, saved)
    return rules
