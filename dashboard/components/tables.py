"""Tables on a page, and their downloads."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from contextvars import copy_context
from typing import Any

import pandas as pd
import streamlit as st

from dashboard.exports import to_csv, to_latex, to_markdown
from dashboard.glossary import TERMS, explain
from dashboard.headings import heading, titled
from dashboard.language import tr
from dashboard.text import DASH

_ROW_HEIGHT = 30


def show_table(
    table: pd.DataFrame,
    *,
    key: str,
    headings: Mapping[str, str] | None = None,
    bars: Collection[str] = (),
    signed: Collection[str] = (),
    selectable: bool = False,
    most_rows: int = 14,
    digits: int = 3,
    downloads: bool = True,
) -> int | None:
    """A sortable table whose downloads are named after `key`. Gives the position of a clicked row.

    `bars` are the columns to draw as bars from 0 to 1, and `signed` those that are differences.
    """
    config = {
        str(column): _column(str(column), dtype.kind, headings, column in bars, column in signed, digits)
        for column, dtype in table.dtypes.items()
    }
    on_select: Any = "rerun" if selectable else "ignore"
    event: Any = st.dataframe(
        table,
        key=key,
        hide_index=True,
        column_config=config,
        placeholder=DASH,
        row_height=_ROW_HEIGHT,
        height=min(max(len(table), 1), most_rows) * _ROW_HEIGHT + 36,
        on_select=on_select,
        selection_mode="single-cell",
    )
    if downloads:
        table_downloads(table, key=key, headings=headings)
    rows = [row for row, _ in event.selection.cells if row < len(table)] if selectable else []
    return rows[0] if rows else None


def clicked_column(key: str) -> str:
    """The column of the click that `show_table` has just reported."""
    return str(st.session_state[key].selection.cells[0][1])


def table_downloads(table: pd.DataFrame, *, key: str, headings: Mapping[str, str] | None = None) -> None:
    """CSV keeps the columns' keys and full precision; Markdown and LaTeX are for reading."""
    readable = titled(table, headings)
    with st.container(horizontal=True, gap="small"):
        download("CSV", lambda: to_csv(table), f"{key}.csv")
        download("Markdown", lambda: to_markdown(readable), f"{key}.md")
        download("LaTeX", lambda: to_latex(readable), f"{key}.tex")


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
    column: str, kind: str, headings: Mapping[str, str] | None, is_bar: bool, is_signed: bool, digits: int
) -> Any:
    label, help = heading(column, headings), explain(column) if column in TERMS else None
    if is_bar:
        return st.column_config.ProgressColumn(
            label, help=help, format="%.3f", min_value=0, max_value=1, color="blue", width=110
        )
    if kind not in "iuf":
        return st.column_config.Column(label, help=help)
    pattern = ("%+" if is_signed else "%") + (f".{digits}f" if kind == "f" else "d")
    return st.column_config.NumberColumn(label, help=help, format=pattern)
