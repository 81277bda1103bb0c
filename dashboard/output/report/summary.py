"""One page for whoever decides. The full report opens with it."""

from __future__ import annotations

import math
from dataclasses import replace
from datetime import date

from markupsafe import Markup

from dashboard.i18n.language import tr
from dashboard.output.paper.choices import PaperChoices
from dashboard.output.paper.table import paper_table
from dashboard.output.paper.table_formats import table_html
from dashboard.output.report.document import Report
from dashboard.output.text import sentences
from dashboard.write_up import NO_COVER, Cover, WriteUp

MOST_ROWS, MOST_COSTS, MOST_WARNINGS, FIGURE_HEIGHT = 5, 2, 2, 350


def summary_report(write_up: WriteUp, cover: Cover = NO_COVER, *, photos: bool = True) -> Report:
    """More may be added to it."""
    brief, is_choice = write_up.brief(), len(write_up.models) > 1
    usual = tr("Which model to choose") if is_choice else tr("How good is “{name}”?", name=write_up.models[0])
    report = Report(cover.title or usual)
    report.paragraph(f"{date.today().isoformat()} · {write_up.title}", look="byline")
    if cover.note:
        report.paragraph(cover.note, look="note")
    report.paragraph(brief.recommendation, look="recommendation")
    doubts = [notice for notice in write_up.notices if notice.casts_doubt]
    for title, lines in (
        (tr("How sure that is"), [*brief.certainty, *doubts[:MOST_WARNINGS]]),
        (tr("What it means"), brief.meaning),
        (tr("What it costs"), brief.costs),
        (tr("Weak spots"), brief.weak_spots),
    ):
        if lines:
            report.topic(title, lines)
    report.markup(_ranking(write_up))
    if cards := brief.cards() if photos else ():
        report.cards(cards, look="strip")
        report.paragraph(
            brief.cards_key or tr("Its worst mistakes. The truth is dotted, and detections are solid."),
            look="caption",
        )
    else:
        figures = [draw(False) for draw in list(write_up.figures.values())[:2]]
        report.figures(*(each | {"layout": each["layout"] | {"height": FIGURE_HEIGHT}} for each in figures))
    return report


def full_report(write_up: WriteUp, cover: Cover, *, photos: bool = False) -> Report:
    """The summary and a table of contents, which lists the headings that are added later."""
    report = summary_report(write_up, cover, photos=photos)
    report.contents()
    return report


def _ranking(write_up: WriteUp) -> Markup:
    """The best few, in the fractions that the sentences use."""
    measures = [*write_up.usual, *write_up.costs[:MOST_COSTS]]
    table = paper_table(write_up, PaperChoices(measures=measures, fractions=True))
    values = [-math.inf if math.isnan(each) else each for each in table.numbers.iloc[:, 1]]
    best = sorted(range(len(values)), key=lambda at: -values[at])[:MOST_ROWS]
    cut = tr("These are the best {shown} of {all}.", shown=len(best), all=len(values)) * (
        len(best) < len(values)
    )
    shown = replace(table, rows=[table.rows[at] for at in best])
    return table_html(shown, sentences([write_up.setting, table.key, cut]))
