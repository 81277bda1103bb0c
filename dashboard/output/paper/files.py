"""Everything that an export writes."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from bs4 import BeautifulSoup
from plotly.offline import get_plotlyjs

from dashboard.i18n.language import current_language, tr
from dashboard.output import browser
from dashboard.output.exports import to_csv
from dashboard.output.figures.encoding import figure_json
from dashboard.output.paper import table_formats
from dashboard.output.paper.choices import PaperChoices
from dashboard.output.paper.figures import PaperFigure, figures_latex, paper_figures, sheet_of
from dashboard.output.paper.methods import methods_latex, methods_markdown
from dashboard.output.paper.table import PaperTable, paper_table
from dashboard.output.templates import rendered
from dashboard.write_up import WriteUp
from metrics.messages import Notice
from metrics.project.draft import Draft

AT_ONCE = 2
"""How many browsers print side by side."""


def table_files(table: PaperTable, width: str) -> dict[str, Callable[[], bytes]]:
    return {
        "results.tex": lambda: table_formats.table_latex(table, width).encode(),
        "results.docx": lambda: table_formats.table_docx(table, width),
        "results.md": lambda: table_formats.table_markdown(table).encode(),
        "results.csv": lambda: to_csv(table.numbers),
    }


def paper_files(
    write_up: WriteUp, draft: Draft[Any], choices: PaperChoices
) -> tuple[dict[str, bytes], list[Notice]]:
    """By name. Without a browser, a page stands in for the figures, and a notice says so."""
    files = {
        name: make() for name, make in table_files(paper_table(write_up, choices), choices.width).items()
    }
    sheet = sheet_of(write_up, choices)
    figures = paper_figures(write_up, choices) | ({"examples": sheet} if sheet else {})
    texts = {
        "methods.md": methods_markdown(write_up, draft),
        "methods.tex": methods_latex(write_up, draft),
        "figures.tex": figures_latex(figures),
    } | ({"examples.svg": sheet.svg} if sheet else {})
    page, notices = _figures_page(figures), []
    try:
        files |= _drawn(page, list(figures))
    except browser.NoBrowser as error:
        texts["figures.html"] = page
        notices.append(
            Notice(
                "figures_need_a_browser",
                "The figures were not drawn. {problem} Open figures.html in any browser to save them.",
                problem=error.problem,
            )
        )
    return files | {name: text.encode(errors="replace") for name, text in texts.items()}, notices


def figure_data(name: str, figure: PaperFigure) -> dict[str, Any]:
    """As `frontend/paper_figure.js` takes it."""
    return {
        "name": name,
        "caption": figure.caption,
        "chart": figure.chart and figure_json(figure.chart),
        "svg": figure.svg,
        "hint": tr("Opens the print dialog: choose “Save as PDF”."),
    }


def _figures_page(figures: dict[str, PaperFigure]) -> str:
    return rendered(
        "paper/figures.html",
        title=tr("Figures"),
        language=current_language.get(),
        figures=[figure_data(*each) for each in figures.items()],
        plotly=get_plotlyjs(),
    )


def _drawn(page: str, names: list[str]) -> dict[str, bytes]:
    shown = BeautifulSoup(browser.after_scripts(page), "html.parser").select("figure[data-svg]")
    if len(shown) < len(names):
        raise browser.failure()
    with ThreadPoolExecutor(AT_ONCE) as pool:
        pdfs = pool.map(browser.printed, [str(each["data-page"]) for each in shown])
    files = {f"{name}.svg": str(each["data-svg"]).encode() for name, each in zip(names, shown, strict=True)}
    return files | {f"{name}.pdf": pdf for name, pdf in zip(names, pdfs, strict=True)}
