"""Parts of a page that run alone."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from typing import Any

import streamlit as st

from dashboard.i18n.language import current_language
from dashboard.output.figures.style import model_colours
from metrics.messages import option_wording

_OF_THE_PAGE: tuple[ContextVar[Any], ...] = (current_language, option_wording, model_colours)


def fragment(show: Callable[..., None], **settings: Any) -> Callable[..., None]:
    """`st.fragment` in the page's language and colours. It runs in a new thread, where those are unset."""

    @wraps(show)
    def as_in_page(values: tuple[Any, ...], *arguments: Any) -> None:
        for variable, value in zip(_OF_THE_PAGE, values, strict=True):
            variable.set(value)
        show(*arguments)

    return lambda *arguments: st.fragment(as_in_page, **settings)(
        tuple(variable.get() for variable in _OF_THE_PAGE), *arguments
    )
