"""Colours as single numbers, and lists of classes that give each a colour."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from metrics.core.arrays import Ints
from metrics.messages import InputError, Message, place
from metrics.readers.detection.boxes.class_lists import is_names_file, names_file, read_names
from metrics.readers.files.file import File
from metrics.readers.files.json_text import load_json
from metrics.readers.files.sources import Upload
from metrics.readers.files.text import split_lines
from metrics.readers.segmentation.masks import ClassList
from metrics.readers.tables.reading import read_table

COLOURED = 1 << 24
"""Added to a colour that is no grey. A grey is its level, so that a grey map reads alike as RGB."""
_RGB = r"#[0-9a-f]{6}|[(\[]?\s*\d{1,3}(?:\s*[,;\s]\s*\d{1,3}){2}\s*[)\]]?"
_GAP = r"""["']?\s*[,;:=\s]\s*["']?"""
_LINES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"""["']?(?P<colour>{_RGB}){_GAP}(?P<name>[^\d\s].*?)["']?""",
        rf"""(?:(?P<id>\d+)\s*[,;:\s]\s*)?["']?(?P<name>.+?){_GAP}(?P<colour>{_RGB})["']?(?::[^:]*:[^:]*)?""",
    )
]
_CHANNELS = (("r", "g", "b"), ("red", "green", "blue"))
_ID_HEADING = re.compile(r"((class|label|pixel)[-_ ]?)?(id|index|value|number)|class|label", re.IGNORECASE)
_Rows = list[tuple[int, dict[str, str]]]
"""Each class's line, with its `name`, its `colour` and any `id`."""
_LIST_NAME = re.compile(
    r"(label_?map|class_dict|label_colou?rs|_classes|colou?r_?map)\.(txt|csv)", re.IGNORECASE
)
_HEADING = re.compile(r"((class|label)[_ ]?)?names?|class(es)?|labels?", re.IGNORECASE)


def colour_value(rgb: Any) -> Ints:
    """Along the last axis."""
    red, green, blue = (np.asarray(rgb)[..., at].astype(np.int32) for at in range(3))
    return np.where((red == green) & (green == blue), red, COLOURED | red << 16 | green << 8 | blue)


def channels(values: Ints) -> Ints:
    packed = np.where(values < COLOURED, values * 0x010101, values)
    return np.stack([packed >> shift & 255 for shift in (16, 8, 0)], axis=-1)


def colour_name(value: int) -> str:
    return "#" + bytes(channels(np.array(value)).tolist()).hex()


def value_of(text: str) -> int | None:
    """A whole number, or a colour."""
    if re.fullmatch(r"-?\d{1,9}", text):
        return int(text)
    if not re.fullmatch(_RGB, text, re.IGNORECASE):
        return None
    rgb = [*bytes.fromhex(text[1:])] if text[0] == "#" else [*map(int, re.findall(r"\d+", text))]
    return int(colour_value(rgb)) if max(rgb) < 256 else None


def is_class_list(file: File) -> bool:
    return is_names_file(file) or _LIST_NAME.fullmatch(file.base) is not None


def as_kept(given: Any, encoding: str | None) -> Upload | dict[Any, str]:
    """A list in the form that a project saves. A wrong one is refused here."""
    if isinstance(given, Mapping) and given and all(np.ndim(each) == 1 for each in given.values()):
        lines = (f"{name}: {','.join(map(str, rgb))}" for name, rgb in given.items())
        given = Upload("classes.txt", "\n".join(lines).encode())
    if isinstance(given, Mapping | list | tuple):
        return read_names(given)
    file = names_file(given, encoding)
    read_classes(file)
    return Upload(file.base, file.read())


def read_classes(given: File | Upload | Mapping[Any, str] | None, encoding: str | None = None) -> ClassList:
    if given is None:
        return ClassList()
    if isinstance(given, Mapping):
        return _by_number(given, None)
    file = given if isinstance(given, File) else names_file(given, encoding)
    lines = [line.strip() for line in split_lines(file.text())]
    if file.suffix == ".json" and isinstance(listed := load_json(file.utf8(), file.name), dict):
        lines = [f"{name}: {colour}" for name, colour in listed.items()]
    filled = [(at, line) for at, line in enumerate(lines, 1) if line and not line.startswith("# ")]
    if headed := _table_rows(file, lines):
        return _with_colours(headed, file.name)
    matches = [(at, _LINES[0].fullmatch(line) or _LINES[1].fullmatch(line)) for at, line in filled]
    matches = matches[len(matches) > 1 and not matches[0][1] :]  # A table's headings.
    if 2 * sum(match is not None for _, match in matches) <= len(matches):
        return _by_number(_names_alone(file, [line for _, line in filled]), file.name)
    return _with_colours([(at, match.groupdict() if match else {}) for at, match in matches], file.name)


def _table_rows(file: File, lines: list[str]) -> _Rows:
    """Of a table with columns headed red, green and blue, in any order. Empty for any other list."""
    words = [{*re.findall(r"\w+", line.casefold())} for line in [*filter(None, lines)][:-1]]
    if file.suffix == ".json" or not any({*rgb} < each for rgb in _CHANNELS for each in words):
        return []
    table = read_table(Upload(file.name, file.utf8()))
    headed = {column.casefold(): column for column in table.columns if not table.is_index(column)}
    rgb = next(([headed[each] for each in rgb] for rgb in _CHANNELS if {*rgb} <= {*headed}), [])
    others = [column for column in headed.values() if column not in rgb]
    texts = [column for column in others if np.isnan(table.numbers_or_nan(column)).any()]
    if not (rgb and texts):
        return []
    name = next((each for each in texts if re.search("name|class|label", each, re.IGNORECASE)), texts[0])
    ids = [each for each in others if each not in texts and _ID_HEADING.fullmatch(each)]
    rows = zip(table.rows.tolist(), table.text(name), *map(table.numbers, rgb + ids[:1]), strict=True)
    return [
        (at, {"name": text, "colour": f"{r:g} {g:g} {b:g}", "id": str(int(id[0])) if id else ""})
        for at, text, r, g, b, *id in rows
    ]


def _with_colours(rows: _Rows, file: str) -> ClassList:
    names, colours = {}, {}
    for position, (at, row) in enumerate(rows):
        number, colour = int(row.get("id") or position), value_of(row.get("colour", "").strip())
        if colour is None or colour in colours or number in names or number < 0:
            raise InputError(
                Message("Its colour or its number is not usable, or is another class's too."),
                Message("Give each class its own red, green and blue, from 0 to 255."),
                file=file,
                place=place("line", at),
            )
        names[number], colours[colour] = row["name"] or str(number), number
    return ClassList(names, colours)


def _names_alone(file: File, lines: list[str]) -> Mapping[Any, str]:
    """Roboflow's _classes.csv has a line of headings over its numbered names."""
    numbered = [re.fullmatch(r"(\d+)\s*,\s*(.+)", line) for line in lines]
    if len(lines) > 1 and all(numbered[1:]):
        return {int(match[1]): match[2] for match in numbered if match}
    # LabelMe's list starts with its class -1, and a table of one column with its heading.
    if len(lines) > 1 and (
        lines[0] == "__ignore__" or (file.suffix == ".csv" and _HEADING.fullmatch(lines[0]))
    ):
        return read_names(lines[1:])
    return read_names(file)


def _by_number(names: Mapping[Any, str], file: str | None) -> ClassList:
    if not all(isinstance(key, int) for key in names):
        raise InputError(
            Message("It holds no list of class names."),
            Message("Give a text file with one name on each line, or a data.yaml with “names”."),
            file=file,
        )
    return ClassList(dict(names))
