"""The images, the worst first, and the viewer that one of them opens."""

from __future__ import annotations

from functools import partial
from typing import Any

import msgspec
import streamlit as st

from dashboard.i18n.language import tr
from dashboard.output.figures.matrix import Cell
from dashboard.output.photos import as_jpeg
from dashboard.output.pictures import pixels
from dashboard.output.text import for_markdown
from dashboard.state import url
from dashboard.widgets.choices import PAGE, class_options, paged
from dashboard.widgets.live import live_part
from dashboard.widgets.streamlit_adapter import serve_jpeg
from dashboard.widgets.viewer import PER_PAGE, Action, return_to_card, show_cards, show_viewer
from metrics.core.arrays import Ints
from metrics.core.unique_names import shortened
from metrics.messages import examples
from metrics.segmentation.result import SegmentationResult
from metrics.segmentation.scores import PixelScores

_SIDES = ("truth", "predicted")


def open_cell(model: PixelScores, cell: Cell) -> None:
    for key, own in zip(_SIDES, cell, strict=True):
        url.write(key, [model.confusion.classes[at] for at in own])
    url.write("tab", "images")
    url.write(PAGE, None)
    st.rerun()


def show_gallery(result: SegmentationResult, name: str) -> None:
    model = result[name]
    cell, order, in_cell = _listed(model)
    with st.container(horizontal=True, vertical_alignment="center"):
        if cell:
            truth, predicted = (for_markdown(examples(url.read_all(key), 3)) for key in _SIDES)
            st.markdown(
                tr("Truth “{truth}”, predicted “{predicted}”", truth=truth, predicted=predicted),
                width="content",
            )
            st.button(tr("Show all images"), on_click=_forget_cell, type="tertiary", icon=":material/close:")
        st.caption(pixels.colour_key())
        shown = order[paged(len(order), PER_PAGE)].tolist()
    if not shown:
        st.info(tr("No image has such a pixel at these settings."))
        return
    cards = pixels.cards_of(result.inputs, model, shown)
    for card, at in zip(cards, shown if cell else (), strict=False):
        card["reason"] = tr("{count:,} such pixel", "{count:,} such pixels", count=int(in_cell[at]))
    show_cards(cards, lambda card: url.write("image", card["image"]))


def show_image(result: SegmentationResult, name: str, image: str) -> None:
    cell, order, _ = _listed(result[name])
    others = [each for each in result.data.models if each != name]
    rival = next(iter(url.names("against", others)), "")
    names = [result.data.images[at] for at in order.tolist()]
    names = names if image in names else [image, *names]
    place = names.index(image)
    focus = f"{cell.rows[0]}-{cell.columns[0]}" if cell and len(cell.rows) == len(cell.columns) == 1 else ""

    def panels(at: SegmentationResult, image: str) -> list[dict[str, Any]]:
        return [
            {
                "title": f"{each} · {pixels.image_title(at[each], image)}",
                "shapes": pixels.picture_of(at.inputs, each, image, pixels.WHOLE).layers(at[each]),
            }
            for each in (name, *[rival] * bool(rival))
        ]

    def slide(at: int) -> dict[str, Any]:
        picture = pixels.picture_of(result.inputs, name, names[at], pixels.WHOLE)
        return {
            **{"image": names[at], "id": "", "focus": focus, "size": picture.size},
            "photo": serve_jpeg(names[at], as_jpeg(picture.backdrop.picture)),
            "position": tr("{place:,} of {count:,}", place=at + 1, count=len(names)),
            "panels": panels(result, names[at]),
        }

    if any(result[each].has_scores for each in (name, rival) if each):
        live_part("viewer", lambda moved: {"panels": msgspec.json.encode(panels(moved, image))})
    near = range(max(place - 1, 0), min(place + 3, len(names)))
    groups = [each for each in pixels.COLOURS if each != "mixed" or not result.is_binary]
    data = {
        "slides": [slide(at) for at in near],
        "at": near.index(place),
        "switches": [(pixels.outcome_names()[each], each, pixels.COLOURS[each]) for each in groups],
        "rivals": [*(class_options(others, tr("No second model")) | shortened(others)).items()]
        * bool(others),
        "rival": rival,
    }
    show_viewer(data, partial(_act, names))


def _listed(model: PixelScores) -> tuple[Cell | None, Ints, Ints]:
    """The URL's cell of the matrix; the images in order; and by image, the cell's pixels."""
    classes = model.data.classes
    labels = (*classes, model.no_class_label)
    cell = Cell(*([labels.index(each) for each in url.names(key, labels)] for key in _SIDES))
    if not (cell.rows and cell.columns):
        return None, model.worst_images, model.wrong_pixels
    return cell, *model.images_with(*cell)


def _forget_cell() -> None:
    for key in (*_SIDES, PAGE):
        url.write(key, None)


def _act(names: list[str], action: Action) -> None:
    if action["do"] == "go":
        url.write("image", action["image"])
    elif action["do"] == "rival":
        url.write("against", str(action["value"]) or None)
    elif action["do"] == "close":
        return_to_card(action["image"], names.index(action["image"]) if action["image"] in names else None)
        url.write("image", None)
        url.write("tab", "images")
