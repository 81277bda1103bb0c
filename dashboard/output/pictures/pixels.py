"""Right, false and missed pixels as see-through layers over a photo, or over the truth in greys."""

from __future__ import annotations

import base64
import io
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from threading import Lock
from typing import Any

import numpy as np
from cachetools import LRUCache, cached
from PIL import Image, ImageColor

from dashboard.i18n.language import tr
from dashboard.output.column_titles import heading
from dashboard.output.figures import style
from dashboard.output.photos import Photo, open_photo
from dashboard.output.pictures.canvas import CROP_ASPECT, Shape
from dashboard.output.text import number
from metrics.core.arrays import Flags, Floats, Ints
from metrics.messages import InputError
from metrics.segmentation.counts import IGNORED, NO_CLASS
from metrics.segmentation.scores import PixelScores
from metrics.tasks.segmentation import Segmentations

WHOLE, SMALL = 1024, 400
"""The longest side of a layer in the viewer, and on a card."""
COLOURS = {"tp": style.TP, "fp": style.FP, "fn": style.FN, "mixed": style.MIXED_UP}
MOST_LAYERS = 24
_OPACITY = {"tp": 120, "fp": 215, "fn": 215, "mixed": 215, "truth": 150}


@dataclass(frozen=True, eq=False)
class PixelPicture:
    """One model on one image, shrunk."""

    name: str
    truth: Ints
    predicted: Ints
    scores: Floats | None
    backdrop: Photo

    @property
    def size(self) -> tuple[int, int]:
        return self.truth.shape[1], self.truth.shape[0]

    def layers(self, model: PixelScores) -> list[Shape]:
        """One for each filled cell of the image's matrix, the largest mistakes first."""
        classes, predicted = (*model.data.classes, tr("no class")), self._predicted(model)
        cells = [each for each in model.cells_of(self.name) if _outcome(model, *each[:2])]
        cells.sort(key=lambda each: (each[0] == each[1], -each[2]))
        layers, rest = [], self.truth != IGNORED
        for actual, found, pixels in cells[:MOST_LAYERS]:
            outcome, own = _outcome(model, actual, found), (self.truth == actual) & (predicted == found)
            rest &= ~own
            names = {"truth": classes[actual], "predicted": classes[found]}
            texts = {
                "name": classes[found if outcome == "fp" else actual],
                "title": classes[actual] if outcome == "tp" else "{truth} → {predicted}".format(**names),
                "note": tr("{count:,} pixel", "{count:,} pixels", count=pixels),
                "reason": outcome_names()[outcome],
            }
            layers.append(self._layer(f"{actual}-{found}", own, outcome) | texts)
        if len(cells) > MOST_LAYERS:
            layers += self.outcome_layers(model, rest)
        return layers

    def outcome_layers(self, model: PixelScores, among: Flags | None = None) -> list[Shape]:
        predicted, background = self._predicted(model), model.counts.below
        counted = self.truth != IGNORED if among is None else among
        is_wrong, is_empty = counted & (self.truth != predicted), self.truth == background
        is_missed = (predicted == background) | (predicted == NO_CLASS)
        outcomes = {
            "fn": is_wrong & is_missed,
            "fp": is_wrong & ~is_missed & is_empty,
            "mixed": is_wrong & ~is_missed & ~is_empty,
            "tp": counted & ~is_wrong & ~is_empty,
        }
        return [
            self._layer(outcome, own, outcome) | {"title": outcome_names()[outcome]}
            for outcome, own in outcomes.items()
            if own.any()
        ]

    def truth_layers(self, model: PixelScores) -> list[Shape]:
        """The truth's classes, each in a colour and with its name at one of its pixels."""
        shown = np.setdiff1d(self.truth, [IGNORED, model.counts.below]).tolist()
        layers = []
        for at in shown:
            places = np.argwhere(own := self.truth == at)
            top, left = places[len(places) // 2].tolist()
            named = {"tag": model.data.classes[at], "corners": [left, top, *self.size]}
            layers.append(self._layer(str(at), own, "truth", style.usual_colour(at)) | named)
        return layers

    def card(self, model: PixelScores, reason: str = "") -> dict[str, Any]:
        (width, height), at = self.size, model.data.images.index(self.name)
        wide = max(width, height * CROP_ASPECT)
        frame = wide, wide / CROP_ASPECT
        wrong = model.wrong_pixels[at]
        return {
            "id": "",
            "image": self.name,
            "title": image_title(model, self.name),
            "reason": reason
            or tr("{count:,} pixel is wrong", "{count:,} pixels are wrong", count=int(wrong)),
            "colour": style.FP if wrong else style.TP,
            "window": [(width - frame[0]) / 2, (height - frame[1]) / 2, *frame],
            "size": self.size,
            "photo": None,
            "shapes": [
                {"picture": self.backdrop.data_url(), "corners": [0, 0, width, height]},
                *self.outcome_layers(model),
            ],
        }

    def _predicted(self, model: PixelScores) -> Ints:
        if self.scores is None or not model.has_scores:
            return self.predicted
        return np.where(self.scores >= model.threshold, self.predicted, model.counts.below)

    def _layer(self, id: str, own: Flags, group: str, colour: str = "") -> Shape:
        colour = colour or COLOURS[group]
        picture, encoded = Image.fromarray(own.view(np.uint8)), io.BytesIO()
        picture.putpalette([0, 0, 0, *ImageColor.getrgb(colour)[:3]])
        picture.save(encoded, "PNG", bits=1, transparency=bytes([0, _OPACITY[group]]), compress_level=3)
        address = "data:image/png;base64," + base64.b64encode(encoded.getvalue()).decode()
        return {"id": id, "picture": address, "corners": [0, 0, *self.size], "group": group, "colour": colour}


def outcome_names() -> dict[str, str]:
    return {"tp": tr("Correct"), "fp": tr("False"), "fn": tr("Missed"), "mixed": tr("Wrong class")}


def colour_key() -> str:
    return tr(
        "Right pixels are green, false ones orange, missed ones purple, and those of a wrong class yellow."
    )


def image_title(model: PixelScores, image: str) -> str:
    score = model.image_scores[model.data.images.index(image)]
    return f"{heading('dice' if model.is_binary else 'miou')} {number(score)}"


def _bytes_of(picture: PixelPicture) -> int:
    return 16 * picture.truth.size + picture.backdrop.nbytes


@cached(LRUCache(128 << 20, _bytes_of), lambda joined, *rest: (joined.secret, *rest), Lock())
def picture_of(joined: Segmentations, model: str, image: str, longest: int) -> PixelPicture:
    """Blank where a mask can no longer be read. Its counts still stand."""
    truth, predicted, scores = np.full((3, 4), IGNORED), np.full((3, 4), NO_CLASS), None
    with suppress(InputError):
        truth, predicted, scores = joined.pixels(model, image)
    step = -(-max(truth.shape) // longest)
    truth, predicted = (each[::step, ::step].astype(np.int32) for each in (truth, predicted))
    photo = open_photo(joined.photo(image), longest) or _in_greys(truth, len(joined.data.classes))
    return PixelPicture(
        image, truth, predicted, None if scores is None else scores[::step, ::step].copy(), photo
    )


def cards_of(joined: Segmentations, model: PixelScores, images: Sequence[int]) -> list[dict[str, Any]]:
    return [picture_of(joined, model.name, model.data.images[at], SMALL).card(model) for at in images]


def _outcome(model: PixelScores, actual: int, found: int) -> str:
    """Empty for background that is left alone."""
    background = model.counts.below
    if actual == found:
        return "" if actual == background else "tp"
    return "fn" if found in (background, NO_CLASS) else "fp" if actual == background else "mixed"


def _in_greys(truth: Ints, classes: int) -> Photo:
    """Neighbouring classes get unlike shades, and ignored pixels are dark."""
    shades = 235 - (np.arange(classes) * 0.382 % 1 * 130).astype(np.uint8)
    picture = Image.fromarray(np.where(truth == IGNORED, 60, shades[truth.clip(0)]).astype(np.uint8))
    return Photo(picture.convert("RGB"), picture.size)
