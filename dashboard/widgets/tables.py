"""Tables on a page, and their downloads."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from contextvars import copy_context
from typing import Any

import pandas as pd
import streamlit as st

from dashboard.i18n.language import tr
from dashboard.output.column_titles import heading, titled
from dashboard.output.exports import to_csv, to_latex, to_markdown
from dashboard.output.glossary import TERMS, explain
from dashboard.output.text import DASH

_ROW_HEIGHT = 30
_OPEN = "open_row"


def show_table(
    table: pd.DataFrame,
    *,
    key: str,
    headings: Mapping[str, str] | None = None,
    bars: Collection[str] = (),
    signed: Collection[str] = (),
    selectable: bool = False,
    opens: bool = False,
    most_rows: int = 14,
    digits: int = 3,
    downloads: bool = True,
) -> int | None:
    """A sortable table whose downloads are named after `key`. Gives the position of a clicked row.

    `bars` are the columns to draw as bars from 0 to 1, and `signed` those that are differences.
    A `selectable` row stays chosen; a row that `opens` something elsewhere gets a button.
    """
    config = {
        str(column): _column(str(column), dtype.kind, headings, column in bars, column in signed, digits)
        for column, dtype in table.dtypes.items()
    }
    # A tiny negative difference would be shown as -0.000.
    shown = table.assign(
        **{name: table[name].round(digits) + 0 for name in signed if table[name].dtype.kind == "f"}
    )
    if opens:
        # The grid selects its first cell when it gains focus, as on a sort. That must not count as a click.
        shown.insert(0, _OPEN, ":material/search:")
        config[_OPEN] = st.column_config.ButtonColumn("", width=36, type="tertiary", key=f"{key}_open")
    on_select: Any = "rerun" if selectable or opens else "ignore"
    event: Any = st.dataframe(
        shown,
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
    if opens and (pressed := st.session_state.get(f"{key}_open")):
        return int(pressed["row"])
    cells = event.selection.cells if selectable or opens else []
    return next((row for row, column in cells if row < len(table) and column != _OPEN), None)


def clicked_column(key: str) -> str:
    """The column of the click that `show_table` has just reported."""
    return next((column for _, column in st.session_state[key].selection.cells), _OPEN)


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
            label, help=help, format="%.3f", min_value=0, max_value=1, color="blue", width=100
        )
    if kind not in "iuf":
        return st.column_config.Column(label, help=help)
    pattern = ("%+" if is_signed else "%") + (f".{digits}f" if kind == "f" else "d")
    return st.column_config.NumberColumn(label, help=help, format=pattern)
