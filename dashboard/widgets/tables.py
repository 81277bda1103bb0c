"""Tables on a page, and their downloads."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from contextvars import copy_context
from functools import partial
from typing import Any

import msgspec
import pandas as pd
import streamlit as st

from dashboard.i18n.language import tr
from dashboard.output.column_titles import THRESHOLDS, heading, meaning, titled
from dashboard.output.exports import to_csv, to_latex, to_markdown
from dashboard.output.text import DASH, for_markdown
from dashboard.state import query, url
from dashboard.widgets.live import live_component, live_part, view_of_this_run
from metrics.core.unique_names import shortened

_HTML = '<div class="boxscore-table"><table><thead><tr></tr></thead><tbody></tbody></table></div>\n'
_ROW_HEIGHT = 28
_MODEL_COLUMNS, _LONGEST_MODEL = ("model", "run", "a", "b"), 32
_BETTER_LOWER = ("fp", "fn")


def show_table(
    table: pd.DataFrame | Callable[[Any], pd.DataFrame],
    *,
    key: str,
    headings: Mapping[str, str] | None = None,
    bars: Collection[str] = (),
    signed: Collection[str] = (),
    selectable: bool = False,
    opens: bool = False,
    most_rows: int = 14,
    height: str | None = None,
    digits: int = 3,
    downloads: bool = True,
) -> int | None:
    """A sortable table whose downloads are named after `key`. Gives the position of a clicked row.

    `bars` are the columns to draw as bars from 0 to 1, and `signed` those that are differences.
    A `selectable` row stays chosen; one that `opens` something elsewhere is given once. The sort and the
    chosen row live in the URL. Given a function of the view, the table follows a drag frame by frame.
    """

    def pieces_of(frame: pd.DataFrame) -> dict[str, bytes]:
        columns = [
            _column(str(name), dtype.kind, headings, bars, signed) for name, dtype in frame.dtypes.items()
        ]
        cells = [_texts(values, digits, name in signed) for name, values in _with_short_models(frame).items()]
        return {
            str(name): msgspec.json.encode(piece) for name, piece in (("columns", columns), *enumerate(cells))
        }

    def sort() -> None:
        if wanted := st.session_state[key]["sort"]:
            url.write(f"{key}_sort", wanted["by"] or None)

    def choose() -> None:
        if selectable and (click := st.session_state[key]["click"]):
            url.write(f"{key}_row", str(click["row"]))

    pieces = live_part(key, lambda view: pieces_of(table(view))) if callable(table) else pieces_of(table)
    chosen = query.count(url.parameters(), f"{key}_row") if selectable else None
    data = {
        "key": key,
        "columns": msgspec.json.decode(pieces["columns"]),
        "cells": (b"[%b]" % b",".join(list(pieces.values())[1:])).decode(),
        "sort": url.read(f"{key}_sort"),
        "chosen": chosen,
        "clickable": selectable or opens,
        "height": height or f"{(most_rows + 1) * _ROW_HEIGHT + 2}px",
    }
    mount = live_component("table", "table.js", html=_HTML, isolate_styles=False)
    click = mount(key=key, data=data, on_sort_change=sort, on_click_change=choose).click
    whole = partial(table, view_of_this_run()) if callable(table) else lambda: table
    if downloads:
        with st.container(horizontal=True, gap="small"):
            table_downloads(whole, key=key, headings=headings)
            _show_meanings(msgspec.json.decode(pieces["columns"]), key)
    row = int(click["row"]) if click else chosen
    return row if row is not None and row < len(whole()) else None


def _show_meanings(columns: list[dict[str, str]], key: str) -> None:
    """The headings' tooltips, which a finger or a keyboard cannot reach."""
    lines = [
        f"**{for_markdown(each['label'])}**: {for_markdown(each['help'])}" for each in columns if each["help"]
    ]
    if lines:
        label = tr("What the columns mean")
        with st.popover(label, type="tertiary", icon=":material/help:", key=f"meanings_{key}"):
            st.markdown("\n\n".join(lines))


def clicked_column(key: str) -> str:
    """The column of the click that `show_table` has just reported."""
    return str(st.session_state[key]["click"]["column"])


def table_downloads(
    table: pd.DataFrame | Callable[[], pd.DataFrame], *, key: str, headings: Mapping[str, str] | None = None
) -> None:
    """CSV keeps the columns' keys and full precision; Markdown and LaTeX are for reading."""
    whole = table if callable(table) else lambda: table
    with st.popover(tr("Download"), type="tertiary", icon=":material/download:", key=f"downloads_{key}"):
        download("CSV", lambda: to_csv(whole()), f"{key}.csv")
        download("Markdown", lambda: to_markdown(titled(whole(), headings)), f"{key}.md")
        download("LaTeX", lambda: to_latex(titled(whole(), headings)), f"{key}.tex")


def csv_download(make_table: Callable[[], pd.DataFrame], *, key: str) -> None:
    """The numbers behind a chart, in full. They are gathered only on a click."""
    download(tr("Data as CSV"), lambda: to_csv(make_table()), f"{key}.csv")


def download(label: str, make_content: Callable[[], bytes | str], file_name: str) -> None:
    """`make_content` runs on a click, in another thread, and in the visitor's language."""
    context = copy_context()
    st.download_button(
        label,
        lambda: context.copy().run(make_content),
        file_name,
        key=f"download_{file_name}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def _column(
    name: str,
    dtype_kind: str,
    headings: Mapping[str, str] | None,
    bars: Collection[str],
    signed: Collection[str],
) -> dict[str, object]:
    numeric = "bar" if name in bars else "signed" if name in signed else "number"
    return {
        "key": name,
        "label": heading(name, headings),
        "help": meaning(name, headings),
        "kind": numeric if dtype_kind in "iuf" else "text",
        "better": -1 if name in _BETTER_LOWER else 1,
    }


def _with_short_models(table: pd.DataFrame) -> pd.DataFrame:
    named = {name: table[name] for name in _MODEL_COLUMNS if name in table and table[name].dtype.kind == "O"}
    short = shortened((model for column in named.values() for model in column.dropna()), _LONGEST_MODEL)
    return table.assign(**{name: column.map(short) for name, column in named.items()})


def _texts(values: pd.Series, digits: int, is_signed: bool) -> list[str]:
    # `z` keeps a tiny negative difference from being shown as -0.000.
    sign = "+" * is_signed
    pattern = {"f": f"{sign}z.{digits}f", "i": f"{sign}d", "u": "d"}.get(values.dtype.kind, "")
    pattern = "" if values.name in THRESHOLDS else pattern
    return [
        DASH if value is None or value is pd.NA or value != value else format(value, pattern)
        for value in values.tolist()
    ]
