"""Text and booktabs tables as LaTeX. A table is wrapped and split until it fits its width."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dashboard.output.text import PrintedCell, without_controls

TABLE_STYLE = r"\small\setlength{\tabcolsep}{4pt}"
BETWEEN_TABLES = "\\par\\medskip\n"
LINES_ON_A_PAGE = 40
_GAP, _WIDEST_HEADING, _WIDEST_WORD = 8, 60, 120
"""In points, as all widths here are."""
_BOLD = 1.16
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi mathit{o} pi rho varsigma "
    "sigma tau upsilon phi chi psi omega"
)
_MATHS = {
    **{chr(code): f"\\{name}" for code, name in enumerate(_GREEK.split(), start=ord("α"))},
    **{"−": "-", "<": "<", ">": ">", "|": "|", "$": r"\$", "\\": r"\backslash", "{": r"\{", "}": r"\}"},
    **{"≥": r"\geq", "≤": r"\leq", "±": r"\pm", "×": r"\times", "·": r"\cdot", "→": r"\to", "µ": r"\mu"},
    **{"Δ": r"\Delta", "≈": r"\approx", "✓": r"\surd", "²": "^2", "³": "^3", "°": r"^\circ"},
    **{"✗": r"\times", "⚠": r"\triangle"},
}
_ESCAPES = str.maketrans(
    {sign: f"${command}$" for sign, command in _MATHS.items()}
    | {sign: f"\\{sign}" for sign in "&%#_"}
    | {"~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "…": r"\ldots{}", "`": r"\`{}"}
    | {"–": "--", "—": "---", "“": "``", "”": "''", "‘": "`", "’": "'", '"': "''"}
    # A row that began with one of these would continue the line break before it.
    | {"[": "{[}", "*": "{*}"}
)
_LETTER_WIDTHS = {
    **dict.fromkeys("ijl.,:'[] ", 2.9),
    **dict.fromkeys("frst()_-", 3.7),
    **dict.fromkeys("0123456789acegoz/", 4.7),
    **dict.fromkeys("bdhknpquvxy", 5.2),
    **dict.fromkeys("MW…—", 10.8),
}
"""Upper bounds for Computer Modern at 9 pt, which is wider than Times."""
_PIECE = re.compile(r"[^\s_/\\-]*[\s_/\\-]|[^\s_/\\-]+")


class Tabular(NamedTuple):
    text: str
    lines: int


def for_latex(text: str, width: float = _WIDEST_WORD) -> str:
    """Users' text stays text. A word that is wider than `width` may break."""
    text = unicodedata.normalize("NFC", without_controls(text))
    words = (
        r"\allowbreak{}".join(each.translate(_ESCAPES) for each in _pieces(word, width))
        for word in re.sub(r"(?<=-)(?=-)", "\0", text).split(" ")
    )
    return " ".join(words).replace("\0", "{}")  # Two hyphens would join into a dash.


def with_needs(latex: str, *packages: str) -> str:
    """Under comments that say what it takes to compile."""
    needs = [f"% Needs \\usepackage{{{name}}}." for name in packages]
    if any(ord(letter) > 0x17F for letter in latex):
        needs.append(r"% Its text is not all Latin: use XeLaTeX, and for Chinese \usepackage{ctex}.")
    elif not latex.isascii():
        needs.append(r"% Its accented letters need \usepackage[T1]{fontenc}.")
    return "\n".join([*needs, latex])


def tabulars(
    header: Sequence[str],
    rows: Sequence[Sequence[PrintedCell]],
    alignment: str,
    width: float,
    most_lines: int = LINES_ON_A_PAGE,
) -> list[Tabular]:
    """One table, or several that each repeat the first column. None is too wide or too long."""
    widths = _column_widths(header, rows, width)
    found = []
    for block in _blocks(widths, width):
        spec = "".join(alignment[at] for at in block)
        titles = (_cell(PrintedCell(header[at]), widths[at], alignment[at], "b") for at in block)
        top = f"\\begin{{tabular}}{{@{{}}{spec}@{{}}}}\n\\toprule\n{' & '.join(titles)} \\\\\n\\midrule\n"
        pages: list[list[str]] = [[]]
        heights = [start := 2 + max(lines_of(header[at], widths[at]) for at in block)]
        for row in rows:
            height = max(_lines(_cell_width(row[at]), widths[at]) for at in block)
            if heights[-1] + height > most_lines and pages[-1]:
                pages.append([])
                heights.append(start)
            pages[-1].append(" & ".join(_cell(row[at], widths[at], alignment[at], "t") for at in block))
            heights[-1] += height
        for lines, height in zip(pages, heights, strict=True):
            body = "".join(f"{line} \\\\\n" for line in lines)
            found.append(Tabular(f"{top}{body}\\bottomrule\n\\end{{tabular}}\n", height))
    return found


def lines_of(text: str, width: float) -> int:
    return _lines(_width(text), width)


def _lines(length: float, width: float) -> int:
    """Wrapped lines are not full."""
    return 1 if length <= width else math.ceil(1.2 * length / width)


def _column_widths(header: Sequence[str], rows: Sequence[Sequence[PrintedCell]], width: float) -> list[float]:
    """Headings wrap first, and then the first column."""
    bodies = [max((_cell_width(row[at]) for row in rows), default=0) for at in range(len(header))]
    whole = [max(body, _width(title), 1) for body, title in zip(bodies, header, strict=True)]
    if sum(whole) + _GAP * (len(whole) - 1) <= width:
        return whole
    words = [min(max(map(_width, _PIECE.findall(title)), default=1), _WIDEST_HEADING) for title in header]
    others = [min(max(each), 0.55 * width) for each in zip(bodies[1:], words[1:], strict=True)]
    room = width - sum(others) - _GAP * len(others)
    return [min(whole[0], room if room > 0.25 * width else 0.36 * width), *others]


def _blocks(widths: Sequence[float], width: float) -> Iterator[list[int]]:
    block = [0]
    for at in range(1, len(widths)):
        if sum(widths[each] + _GAP for each in block) + widths[at] > width + 0.01:
            yield block
            block = [0]
        block.append(at)
    yield block


def _cell(cell: PrintedCell, width: float, alignment: str, anchor: str) -> str:
    wraps = _cell_width(cell) > width
    text = for_latex(_with_minus(cell.text), width / _BOLD if wraps else math.inf)
    text = f"\\textbf{{{text}}}" if cell.is_best else text
    text += f" {{\\scriptsize {for_latex(cell.spread)}}}" if cell.spread else ""
    ragged = r"\raggedright" if alignment == "l" else r"\raggedleft"
    return f"\\parbox[{anchor}]{{{width:.1f}pt}}{{{ragged}\\strut {text}\\strut}}" if wraps else text


def _with_minus(text: str) -> str:
    return re.sub(r"^-(?=[\d.,]+$)", "−", text)


def _cell_width(cell: PrintedCell) -> float:
    text = _width(_with_minus(cell.text)) * (_BOLD if cell.is_best else 1)
    return text + (3 + 0.87 * _width(cell.spread) if cell.spread else 0)


def _width(text: str) -> float:
    return sum(_LETTER_WIDTHS.get(letter, 7.8 if letter.isascii() else 9.5) for letter in text)


def _pieces(word: str, width: float) -> list[str]:
    if _width(word) <= width:
        return [word]
    return [each for piece in _PIECE.findall(word) for each in ([piece] if _width(piece) <= width else piece)]
