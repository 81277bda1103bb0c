"""Parts of a page that run alone."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any

import streamlit as st

from dashboard.i18n.language import current_language
from metrics.messages import option_wording


def fragment(show: Callable[..., None], **settings: Any) -> Callable[..., None]:
    """`st.fragment` in the page's language. It runs alone in a new thread, where that is unset."""

    @wraps(show)
    def as_in_page(language: Any, wording: Any, *arguments: Any) -> None:
        current_language.set(language)
        option_wording.set(wording)
        show(*arguments)

    return lambda *arguments: st.fragment(as_in_page, **settings)(
        current_language.get(), option_wording.get(), *arguments
    )
