"""Widgets that show what the URL says and write to it, under keys that do not change with the language."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import streamlit as st

from dashboard.i18n.language import tr
from dashboard.state import query, url
from metrics.core.unique_names import shortened, unlike_any

PAGE = "page"
_ARROW_WIDTH, _LETTER_WIDTH, _WIDEST = 56, 7, 330
"""Of a select box, in pixels."""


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
    resets: Sequence[str] = (),
    help: str | None = None,
) -> str:
    """`options` maps keys to plain labels. A new choice takes the parameters `resets` out of the URL."""
    place: AbstractContextManager[object] = nullcontext()
    if _are_cut_alike(options, width):
        options = shortened(options)
        width = max(width, select_width(options.values()))
        # A row of controls squeezes its select boxes, but not a container.
        place = st.container(width=width)
    settings = bound_to_url(options, key, default, resets)
    settings["label_visibility"] = "collapsed" if hide_label else "visible"
    with place:
        return str(st.selectbox(label, width=width, help=help, **settings))


def select_width(labels: Iterable[str]) -> int:
    """In pixels, so that the longest shows whole on any screen."""
    return min(_ARROW_WIDTH + _LETTER_WIDTH * max(map(len, labels)), _WIDEST)


def _are_cut_alike(options: Mapping[str, str], width: int) -> bool:
    """Whether these are the user's names, and the box would cut two off before they differ."""
    room = (min(width, _WIDEST) - _ARROW_WIDTH) // _LETTER_WIDTH
    are_names = all(key == label for key, label in options.items())
    return are_names and len({name[:room] for name in options}) < len(options)


def url_multiselect(label: str, options: Mapping[str, str], *, key: str, **looks: Any) -> list[str]:
    settings = _bound(key, list(dict.fromkeys(url.names(key, options))), list)
    return st.multiselect(label, list(options), format_func=options.__getitem__, **settings, **looks)


def url_toggle(label: str, *, key: str, help: str | None = None) -> bool:
    return st.toggle(label, help=help, **_bound(key, url.is_on(key), lambda on: "true" if on else None))


def url_text(label: str, *, key: str, **looks: Any) -> str:
    return str(st.text_input(label, **_bound(key, url.read(key), lambda typed: typed or None), **looks))


def url_number(label: str, value: float | None, *, key: str, **looks: Any) -> None:
    """Shows `value`, which the caller has read from the URL. An emptied box takes the parameter out."""
    settings = _bound(key, value, lambda typed: None if typed is None else query.number_text(typed))
    st.number_input(label, value=None, **settings, **looks)


def class_options(names: Sequence[str], blank: str) -> dict[str, str]:
    """Each class under its own name, after an empty key whose label is unlike any of them."""
    return {"": unlike_any(blank, names)} | {name: name for name in names}


def paged(count: int, per_page: int) -> slice:
    """The part of a page's one long list to show, with page buttons where it needs them."""
    pages = -(-count // per_page)
    if pages <= 1:
        return slice(0, count)
    page = int(query.number(url.parameters(), PAGE, 1, 1, pages))
    # With less width, it shows only the current page.
    st.pagination(pages, width=360, **_bound(PAGE, page, str))
    return slice((page - 1) * per_page, min(page * per_page, count))


def bound_to_url(
    options: Mapping[str, str], key: str, default: str | None, resets: Sequence[str] = ()
) -> dict[str, Any]:
    """The arguments that make any single-choice widget follow the URL."""
    chosen = next(each for each in (*url.names(key, options)[-1:], default, *options) if each in options)
    return {"options": list(options), "format_func": options.__getitem__, **_bound(key, chosen, str, resets)}


def _bound(
    key: str, value: object, as_text: Callable[[Any], str | list[str] | None], resets: Sequence[str] = ()
) -> dict[str, Any]:
    widget = url.widget_key(key)
    st.session_state[widget] = value

    def write_url() -> None:
        # Any other choice makes a new list, which starts on its first page.
        for stale in {PAGE, *resets} - {key}:
            url.write(stale, None)
        url.write(key, as_text(st.session_state[widget]))

    return {"key": widget, "on_change": write_url}
