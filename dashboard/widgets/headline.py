"""The row of headline numbers, and links to the lessons."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from html import escape
from typing import Any

import streamlit as st

from dashboard.i18n.language import current_language, tr
from dashboard.output.figures import style
from dashboard.output.glossary import TERMS, explain, name_of
from dashboard.widgets.live import live_html


@dataclass(frozen=True)
class Tile:
    """All text is plain. A `term` of the glossary gives the label, an explanation and a lesson link."""

    term: str
    value: str
    note: str = ""
    """A second line: the interval, say, or why the value is undefined."""
    label: str | None = None
    wide: bool = False
    hint: str = ""
    """More about the note, shown on hover."""
    is_count: bool = False
    """Counts are a short list beside the tiles."""


def show_headline(tiles: Iterable[Tile] | Callable[[Any], Iterable[Tile]]) -> None:
    """Given a function of the view, the numbers follow a drag frame by frame."""
    if callable(tiles):
        live_html(lambda view: _row(tiles(view)), key="headline")
    else:
        st.html(_row(tiles))


def lesson_link(term: str) -> None:
    st.page_link(
        "app_pages/learn.py",
        label=tr("Lesson: {term}", term=name_of(term)),
        icon=":material/school:",
        query_params={"lesson": TERMS[term].lesson},
    )


def _row(tiles: Iterable[Tile]) -> str:
    tiles = list(tiles)
    counts = "".join(_tile(each) for each in tiles if each.is_count)
    rates = "".join(_tile(each) for each in tiles if not each.is_count)
    return f'<div class="headline"><dl>{rates}</dl>{counts and f"<dl class=counts>{counts}</dl>"}</div>'


def _tile(tile: Tile) -> str:
    label = escape(tile.label or name_of(tile.term))
    if tile.term in TERMS:
        # A new tab, so that the numbers stay beside their lesson.
        address = f"learn?lesson={TERMS[tile.term].lesson}&amp;lang={current_language.get()}"
        label = f'<a href="{address}" target="_blank" title="{escape(explain(tile.term))}">{label}</a>'
    if tile.term in style.OUTCOME_COLOURS:
        label = f'<i style="background:{style.OUTCOME_COLOURS[tile.term]}"></i>{label}'
    return (
        f'<div class="{"wide" * tile.wide}" data-term="{escape(tile.term)}"><dt>{label}</dt>'
        f'<dd><b data-metric="{escape(tile.term.lower())}">{escape(tile.value)}</b>'
        f'<small title="{escape(tile.hint or tile.note)}">{escape(tile.note)}</small></dd></div>'
    )
