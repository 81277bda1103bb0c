"""A sheet of images, with the truth and each model side by side."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any

from dashboard.output.figures.style import text_width
from dashboard.output.paper.choices import MILLIMETRES, pixels
from dashboard.output.templates import rendered
from dashboard.output.text import without_controls
from dashboard.write_up import ExampleImage, Panel
from metrics.core.unique_names import shortened

MOST_ACROSS, MOST_TAGS = 5, 4
_GAP, _LINE, _TALLEST = 4, 14, 200


def examples_svg(images: Sequence[ExampleImage], font: str, size: int) -> str:
    """The shapes and the words are vectors, and each photo is held once."""
    count, width = len(images[0].panels), pixels("page")
    across = math.ceil(count / math.ceil(count / MOST_ACROSS))
    step = (width + _GAP) / across
    titles = shortened((panel.title for panel in images[0].panels), int(step / 5.6))
    panels, top = [], 0.0
    for number, image in enumerate(images):
        scale = min((step - _GAP) / image.size[0], _TALLEST / image.size[1])
        wide, high = (side * scale for side in image.size)
        for at, panel in enumerate(image.panels):
            has_title = number == 0 or across < count
            top += _LINE * (has_title and at % across == 0)
            panels.append(
                {
                    **{"x": step * (at % across), "y": top, "width": wide, "height": high, "scale": scale},
                    "image": number,
                    "title": without_controls(titles[panel.title]) * has_title,
                    "note": panel.note,
                    "shapes": panel.shapes[::-1],
                    "tags": list(_tags(panel, scale, (wide, high), size)),
                }
            )
            top += (high + _LINE + _GAP) * ((at + 1) % across == 0 or at + 1 == count)
    height = math.ceil(top)
    millimetres = MILLIMETRES["page"], round(height * MILLIMETRES["page"] / width, 2)
    return rendered(
        "paper/examples.svg",
        **{"images": images, "panels": panels, "font": font, "size": size},
        **{"width": width, "height": height, "millimetres": millimetres},
    )


def _tags(panel: Panel, scale: float, room: tuple[float, float], size: int) -> Iterator[dict[str, Any]]:
    """The first few that cover no other, each inside the picture."""
    taken: list[tuple[float, float, float]] = []
    for shape in (each for each in panel.shapes if each.get("tag")):
        text = without_controls(shortened([shape["tag"]], 18)[shape["tag"]])
        wide = text_width([text], size) + 4
        x = max(0, min(shape["corners"][0] * scale, room[0] - wide))
        y = max(0, min(shape["corners"][1] * scale - size - 2, room[1] - size - 2))
        is_free = all(abs(y - top) > size + 2 or x > right or x + wide < left for left, right, top in taken)
        if is_free and len(taken) < MOST_TAGS:
            taken.append((x, x + wide, y))
            yield {"text": text, "x": x, "y": y, "width": wide, "colour": shape["colour"]}
