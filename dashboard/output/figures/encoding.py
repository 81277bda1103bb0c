"""Figures as the JSON that plotly.js reads."""

from __future__ import annotations

import base64
from typing import Any

import msgspec
import numpy as np

from dashboard.output.figures.style import Figure


def figure_json(figure: Figure) -> str:
    return msgspec.json.encode(figure, enc_hook=_plain).decode()


def figure_pieces(figure: Figure) -> dict[str, bytes]:
    """The layout and each trace apart, since a slider's step leaves most of them as they were."""
    pieces = {"layout": figure["layout"]} | {str(index): trace for index, trace in enumerate(figure["data"])}
    return {name: msgspec.json.encode(piece, enc_hook=_plain) for name, piece in pieces.items()}


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype == np.float32 and value.size:
        packed = {"dtype": "f4", "bdata": base64.b64encode(value.astype("<f4").tobytes()).decode()}
        return packed if value.ndim == 1 else packed | {"shape": ", ".join(map(str, value.shape))}
    return value.tolist()
