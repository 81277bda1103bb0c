"""The pictures' style sheet, in the colours of the dashboard's figures."""

from __future__ import annotations

from functools import cache

from dashboard.frontend import asset
from dashboard.output.figures import style


@cache
def stage_css() -> str:
    colours = {"tp": style.TP, "fp": style.FP, "fn": style.FN, "tn": style.TN}
    colours |= {f"model-{index}": style.model_colour(index) for index in range(3)}
    classes = "".join(f".{name} {{ --c: {colour}; }}\n" for name, colour in colours.items())
    return classes + asset("stage.css")
