"""Choices that live in the URL under keys that do not change with the language."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from dashboard.i18n.language import tr
from metrics.core.unique_names import unlike_any


def url_tabs(options: Mapping[str, str], *, key: str = "tab") -> str:
    """Like tabs, but only the chosen one runs. `options` maps keys to Markdown labels."""
    settings = bound_to_url(options, key, None)
    st.segmented_control(tr("View"), required=True, label_visibility="collapsed", **settings)
    return str(st.session_state[settings["key"]])


def url_select(
    label: str,
    options: Mapping[str, str],
    *,
    key: str,
    default: str | None = None,
    width: int = 200,
    hide_label: bool = False,
    lasting: bool = False,
) -> str:
    """`options` maps keys to plain labels."""
    visibility = "collapsed" if hide_label else "visible"
    settings: dict[str, Any] = bound_to_url(options, key, default, lasting=lasting) | {
        "label_visibility": visibility
    }
    return str(st.selectbox(label, width=width, **settings))


def forget(key: str) -> None:
    """A callback that takes a choice out of the URL."""
    st.query_params.pop(key, None)


def class_options(names: Sequence[str], blank: str) -> dict[str, str]:
    """Each class under its own name, after an empty key whose label is unlike any of them."""
    return {"": unlike_any(blank, names)} | {name: name for name in names}


def paged(count: int, per_page: int, *, key: str) -> slice:
    """The part of a long list to show, with page buttons where it needs them."""
    pages = -(-count // per_page)
    if pages <= 1:
        return slice(0, count)
    # Kept apart from the widget, which is gone while one image is open, and may now have fewer pages.
    wanted = min(st.session_state.get(f"{key}_last", 1), pages)
    # With less width, it shows only the current page.
    page = st.pagination(pages, default=wanted, key=f"{key}_of_{pages}", width=360)
    st.session_state[f"{key}_last"] = page
    return slice((page - 1) * per_page, min(page * per_page, count))


def bound_to_url(
    options: Mapping[str, str], key: str, default: str | None, *, lasting: bool = False
) -> dict[str, Any]:
    """The arguments that make any single-choice widget follow the URL. A `lasting` one outlives its page."""
    if lasting:
        earlier = st.session_state.get(f"{key}_lasting")
        if key not in st.query_params and earlier is not None and earlier in options:
            st.query_params[key] = earlier
        st.session_state[f"{key}_lasting"] = st.query_params.get(key)
    widget, in_url = f"{key}_choice", st.query_params.get(key)
    st.session_state[widget] = next(value for value in (in_url, default, *options) if value in options)

    def write_url() -> None:
        st.query_params[key] = st.session_state[widget]

    return {
        "options": list(options),
        "format_func": options.__getitem__,
        "key": widget,
        "on_change": write_url,
    }
