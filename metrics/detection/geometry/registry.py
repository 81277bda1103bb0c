"""Every geometry. To add one, define its `Geometry` beside its `Measure`, and list it here."""

from metrics.detection.geometry.keypoints import KEYPOINTS
from metrics.detection.geometry.masks import BOUNDARY, MASK
from metrics.detection.geometry.measure import BOX
from metrics.detection.geometry.rotated import ROTATED

GEOMETRIES = {each.name: each for each in (BOX, MASK, BOUNDARY, ROTATED, KEYPOINTS)}
"""By name. Where the data have several, the last is suggested: a pose model's files may carry masks along."""
