"""The table of results as LaTeX, Word, Markdown and HTML."""

from __future__ import annotations

import io
from collections.abc import Sequence

from markupsafe import Markup

from dashboard.i18n.language import tr
from dashboard.output import latex
from dashboard.output.paper.choices import MILLIMETRES, points
from dashboard.output.paper.table import PaperTable
from dashboard.output.text import PrintedCell, for_markdown_file, without_controls

_WORD_POINTS, _WORD_LETTER = 9, 4.9
"""The size of the type, and about how wide a letter of it is."""


def table_latex(table: PaperTable, width: str) -> str:
    """A float, and further ones for what does not fit on a page."""
    alignment = "l" + "r" * (len(table.header) - 1)
    floats: list[list[latex.Tabular]] = [[]]
    room = max(latex.LINES_ON_A_PAGE - latex.lines_of(table.caption, points(width)), 10)
    for each in latex.tabulars(table.header, table.rows, alignment, points(width), room):
        if floats[-1] and sum(part.lines + 1 for part in floats[-1]) + each.lines > room:
            floats.append([])
        floats[-1].append(each)
    kind = "table*" if width == "page" else "table"
    first = f"\\caption{{{latex.for_latex(table.caption)}}}\\label{{tab:results}}"
    following = f"\\caption{{{latex.for_latex(tr('Continued.'))}}}"
    text = "\n".join(
        f"\\begin{{{kind}}}[tp]\n\\centering\\sloppy\n{following if at else first}\n"
        f"\\smallskip{latex.TABLE_STYLE}\n{latex.BETWEEN_TABLES.join(each.text for each in parts)}"
        f"\\end{{{kind}}}\n"
        for at, parts in enumerate(floats)
    )
    return latex.with_needs(text, "booktabs")


def table_markdown(table: PaperTable) -> str:
    def text(cell: PrintedCell) -> str:
        return " ".join(filter(None, (f"**{cell.text}**" if cell.is_best else cell.text, cell.spread)))

    header = [for_markdown_file(title) for title in table.header]
    rows = [[for_markdown_file(name.text), *map(text, cells)] for name, *cells in table.rows]
    rule = ["---", *["---:"] * (len(header) - 1)]
    lines = "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))
    return f"{for_markdown_file(table.caption)}\n\n{lines}"


def table_html(table: PaperTable, caption: str) -> Markup:
    """Its styles are inline, so that they go with it into a document."""

    def row(cells: Sequence[PrintedCell], tag: str, rules: str) -> Markup:
        cell = Markup('<{0} style="padding:2px 8px;border:0;text-align:{1};{2}">{3}{4}</{0}>')
        return Markup("<tr>{}</tr>").format(
            Markup().join(
                cell.format(
                    tag,
                    "right;white-space:nowrap" if at and tag == "td" else "right" if at else "left",
                    rules,
                    Markup("<b>{}</b>").format(each.text) if each.is_best else each.text,
                    Markup(" <small>{}</small>").format(each.spread) if each.spread else "",
                )
                for at, each in enumerate(cells)
            )
        )

    head = row([*map(PrintedCell, table.header)], "th", "border-top:2px solid;border-bottom:1px solid")
    body = Markup().join(
        row(cells, "td", "border-bottom:2px solid" * (cells is table.rows[-1])) for cells in table.rows
    )
    whole = Markup('<table style="border-collapse:collapse"><thead>{}</thead><tbody>{}</tbody></table>')
    return Markup('<p class="caption">{}</p>').format(caption) + whole.format(head, body)


def table_docx(table: PaperTable, width: str) -> bytes:
    import docx
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls
    from docx.shared import Mm, Pt

    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    font, page = document.styles["Normal"].font, document.sections[0]
    font.name, font.size = "Times New Roman", Pt(_WORD_POINTS)
    page.left_margin = page.right_margin = Mm(25)
    document.add_paragraph(without_controls(table.caption)).paragraph_format.keep_with_next = True
    rows = [[*map(PrintedCell, table.header)], *table.rows]
    grid, widths = document.add_table(0, len(table.header)), _word_widths(rows, width)
    grid.autofit = False
    for column, share in zip(grid.columns, widths, strict=True):
        column.width = Pt(share)
    for number, cells in enumerate(rows):
        # Widths in eighths of a point.
        rules = {"top": 8, "bottom": 4} if number == 0 else {"bottom": 8} if cells is rows[-1] else {}
        for at, (place, cell) in enumerate(zip(grid.add_row().cells, cells, strict=True)):
            paragraph = place.paragraphs[0]
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if at else WD_ALIGN_PARAGRAPH.LEFT
            paragraph.paragraph_format.space_before = paragraph.paragraph_format.space_after = Pt(1)
            paragraph.add_run(without_controls(cell.text)).bold = cell.is_best or None
            if cell.spread:
                paragraph.add_run(f" {cell.spread}".replace(", ", ",\u00a0")).font.size = Pt(_WORD_POINTS - 2)
            if rules:
                lines = "".join(f'<w:{side} w:val="single" w:sz="{size}"/>' for side, size in rules.items())
                borders = parse_xml(f"<w:tcBorders {nsdecls('w')}>{lines}</w:tcBorders>")
                place._tc.get_or_add_tcPr().append(borders)
    document.save(file := io.BytesIO())
    return file.getvalue()


def _word_widths(rows: Sequence[Sequence[PrintedCell]], width: str) -> list[float]:
    """In points. The names get the room that the numbers leave. If that is too little, it takes the page."""
    numbers = [
        12
        + max(
            1.2 * _WORD_LETTER * min(len(title.text), 9),
            *(_WORD_LETTER * len(each.text) + 0.7 * _WORD_LETTER * len(each.spread) for each in cells),
            0,
        )
        for title, *cells in list(zip(*rows, strict=True))[1:]
    ]
    room, page = (MILLIMETRES[each] / 25.4 * 72 for each in (width, "page"))
    names = min(12 + _WORD_LETTER * max(len(row[0].text) for row in rows), page / 3)
    if room - sum(numbers) > min(names, room / 4):
        return [room - sum(numbers), *numbers]
    return [each * min(1, page / (names + sum(numbers))) for each in (names, *numbers)]
