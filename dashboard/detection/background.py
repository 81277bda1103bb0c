"""Resampling, which runs beside the page so that the controls stay live."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

import streamlit as st

from dashboard.i18n.language import tr
from dashboard.state import url
from dashboard.state.view import View
from dashboard.widgets.progress import when_done
from metrics.core.estimates import Progress

Result = TypeVar("Result")


def resampled(
    views: Sequence[View], key: Hashable, work: Callable[[Progress], Result], *, any_confidence: bool = False
) -> Result | None:
    """What `work` gives for these views and this `key`; or None, with a line that says why not yet."""
    if url.is_dragging():
        st.info(tr("The verdict follows when you let go of the slider."), icon=":material/hourglass_top:")
        return None
    settings = [
        (
            view.model,
            view.protocol,
            view.classes,
            view.where,
            view.metric,
            view.iou,
            None if any_confidence else (view.confidence, view.uses_thresholds),
        )
        for view in views
    ]
    text = tr("Resampling the images to see which differences are real…")
    return when_done(views[0].cache, (key, *settings), work, text)
