"""The values of the options that the readers of boxes use."""

from __future__ import annotations

import math

from metrics.options import OPTIONS

LAYOUTS = tuple(OPTIONS["box_format"].choices)
SCORE_COLUMNS = ("second", "last")
CLASS_ORDERS = tuple(OPTIONS["class_order"].choices)
ANGLES = {"radians": 1.0, "degrees": math.pi / 180, "degrees-anticlockwise": -math.pi / 180}
"""What turns each kind of angle into radians clockwise."""
