"""Choose a table, figures, examples, methods or a summary, see it, and take it away."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from dashboard.data.editor import Editor
from dashboard.frontend import asset
from dashboard.i18n.language import tr
from dashboard.output.figures.style import coloured
from dashboard.output.paper.choices import PaperChoices
from dashboard.output.paper.figures import PaperFigure, figures_latex, paper_figures, sheet_of
from dashboard.output.paper.files import figure_data, table_files
from dashboard.output.paper.methods import methods_latex, methods_markdown
from dashboard.output.paper.table import measures_for, paper_table, row_kinds, row_names
from dashboard.output.paper.table_formats import table_html, table_latex, table_markdown
from dashboard.output.report.summary import summary_report
from dashboard.paper.model_looks import show_model_looks
from dashboard.state import url
from dashboard.state.session import current_draft
from dashboard.widgets.charts import library_url
from dashboard.widgets.choices import url_multiselect, url_select, url_tabs, url_text, url_toggle
from dashboard.widgets.saving import print_button, save_button, send_files
from dashboard.widgets.streamlit_adapter import component
from dashboard.widgets.tables import download
from dashboard.write_up import Cover, WriteUp
from metrics.core.unique_names import shortened

LISTED_IMAGES, MOST_EXAMPLES, LONGEST_NOTE = 1000, 12, 400
_SCRIPTS = ("load_plotly.js", "files.js", "chart_svg.js", "paper_figure.js", "paper.js")
_FORMATS = {"results.tex": "LaTeX", "results.docx": "Word", "results.md": "Markdown", "results.csv": "CSV"}


def show_export(
    task: str,
    write_up_of: Callable[[Sequence[str]], WriteUp | None],
    report: Callable[[Cover], str],
    *,
    has_images: bool = False,
    more_controls: Callable[[], None] = lambda: None,
) -> None:
    """`write_up_of` takes the chosen models, and gives None while it is busy. `report` is the full one."""
    draft = current_draft(task)
    parts = {"table": tr("Table"), "figures": tr("Figures"), "examples": tr("Examples")}
    parts |= {"methods": tr("Methods"), "summary": tr("One-page summary")}
    if not has_images:
        del parts["examples"]
    with st.container(horizontal=True, vertical_alignment="center"):
        part = url_tabs(parts, key="part")
        names = shortened(draft.scored.result.models if draft.scored.result else ())
        looks: dict[str, Any] = {
            "placeholder": tr("All models"),
            "label_visibility": "collapsed",
            "width": 380,
        }
        models = url_multiselect(tr("Models"), names, key="models", **looks)
        more_controls()
    with st.expander(tr("Names, order and colours"), key="model_looks"):
        show_model_looks(Editor.of(task))
    if (write_up := write_up_of(models)) is None:
        return
    with coloured(draft, write_up.models):
        if part == "table":
            _show_table(write_up)
        elif part == "figures":
            _show_figures(paper_figures(write_up, PaperChoices(width=_choose_width())))
        elif part == "examples":
            _show_examples(write_up)
        elif part == "methods":
            _show_methods(methods_markdown(write_up, draft), methods_latex(write_up, draft))
        else:
            _show_summary(write_up, lambda cover: _in_own_colours(task, report, cover))


def _in_own_colours(task: str, report: Callable[[Cover], str], cover: Cover) -> str:
    """The full report has all models, whichever are chosen here."""
    with coloured(current_draft(task)):
        return report(cover)


def _choose_width() -> str:
    widths = {"column": tr("One column"), "page": tr("Two columns")}
    return url_select(tr("Width in the paper"), widths, key="width", width=150)


def _show_table(write_up: WriteUp) -> None:
    controls, preview = st.columns([2, 3], gap="medium")
    with controls:
        choices = _choose_table(write_up)
    table = paper_table(write_up, choices)
    with preview:
        _show_preview(table=str(table_html(table, table.caption)), label=tr("Copy for Word or Docs"))
        with st.container(horizontal=True, gap="small"):
            files = table_files(table, choices.width)
            send_files([each for name in files for each in save_button(_FORMATS[name], files[name], name)])
        with st.expander(tr("LaTeX and Markdown to copy"), key="table_source"):
            st.code(table_latex(table, choices.width), "latex")
            st.code(table_markdown(table), "markdown")


def _choose_table(write_up: WriteUp) -> PaperChoices:
    with st.container(horizontal=True):
        rows = url_select(tr("A row for each"), row_kinds(write_up), key="rows", width=150, resets=["only"])
        kinds = {"first": tr("First measure"), "all": tr("All"), "none": tr("None")}
        intervals = url_select(tr("Intervals"), kinds, key="intervals", width=150)
        width = _choose_width()
    titles = {key: write_up.quantities[key].title for key in measures_for(write_up, rows)}
    measures = url_multiselect(tr("Measures"), titles, key="measures", placeholder=tr("The usual ones"))
    only: list[str] = []
    if rows != "models":
        names = {name: name for name in row_names(write_up, rows)}
        only = url_multiselect(tr("Rows to keep"), names, key="only", placeholder=tr("All"))
    return PaperChoices(
        rows=rows,
        only=only,
        measures=measures,
        caption=url_text(tr("Caption"), key="caption", placeholder=tr("The data, the rules and the key")),
        fractions=url_toggle(tr("Fractions in place of percent"), key="fractions"),
        intervals=intervals,
        width=width,
    )


def _show_figures(figures: dict[str, PaperFigure]) -> None:
    _show_preview(figures=[figure_data(*each) for each in figures.items()])
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(tr("For a PDF, choose “Save as PDF” in the print dialog."), width="content")
        download(tr("Captions as LaTeX"), lambda: figures_latex(figures), "figures.tex")


def _show_examples(write_up: WriteUp) -> None:
    assert write_up.examples
    every, suggested = write_up.examples.names, write_up.examples.suggested()
    typed = [name for name in url.read_all("examples") if name in every]
    chosen = url_multiselect(
        tr("Images"),
        {name: name for name in (*suggested, *typed, *every[:LISTED_IMAGES])},
        key="examples",
        placeholder=tr("Those with the worst mistakes"),
        accept_new_options=len(every) > LISTED_IMAGES,
        max_selections=max(MOST_EXAMPLES, len(typed)),
    )
    if sheet := sheet_of(write_up, PaperChoices(examples=chosen[:MOST_EXAMPLES] or suggested)):
        _show_figures({"examples": sheet})
    else:
        st.info(tr("Choose the images to show."))


def _show_methods(markdown: str, latex: str) -> None:
    st.code(markdown, None, wrap_lines=True)
    with st.container(horizontal=True):
        download("Markdown", lambda: markdown, "methods.md")
        download("LaTeX", lambda: latex, "methods.tex")


def _show_summary(write_up: WriteUp, report: Callable[[Cover], str]) -> None:
    controls, preview = st.columns([1, 2], gap="medium")
    with controls:
        title = url_text(tr("Title"), key="title", max_chars=LONGEST_NOTE // 4)
        cover = Cover(title, url_text(tr("Note"), key="note", max_chars=LONGEST_NOTE))
        summary = summary_report(write_up, cover)
        files = save_button(tr("Summary as HTML"), lambda: summary.html().encode(), "summary.html")
        files += print_button(tr("Summary as PDF"), summary.html, "summary")
        files += save_button(tr("Full report as HTML"), lambda: report(cover).encode(), "report.html")
        files += print_button(tr("Full report as PDF"), lambda: report(cover), "report")
        send_files(files)
    with preview:
        _show_preview(summary=summary.html(with_plotly=False), label=tr("One-page summary"))


def _show_preview(**content: Any) -> None:
    st.html(f"<style>{asset('paper.css')}</style>")
    sources = {"js": "".join(map(asset, _SCRIPTS)), "html": '<div class="paper-preview"></div>\n'}
    mount = component("paper", **sources, isolate_styles=False)
    mount(key=f"paper_{next(iter(content))}", data=content | {"library": library_url()})
