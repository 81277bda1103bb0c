"""Reading one input of a detection project, in any role."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from metrics.messages import InputError, Message, NeedsChoice
from metrics.options import Options
from metrics.project.draft import Draft
from metrics.project.entry import SIDES, Entry
from metrics.readers.detection.boxes.class_lists import names_file, read_names
from metrics.readers.detection.boxes.image_paths import stem_key, value_key
from metrics.readers.detection.joining.checks import has_real_scores
from metrics.readers.detection.joining.splits import splits_in
from metrics.readers.detection.reading import read_models
from metrics.readers.detection.tables.table_columns import box_wish, guess_roles, side_columns
from metrics.readers.files.sources import Upload
from metrics.tasks.beside import read_beside
from metrics.tasks.detection.settings import with_settings_read


def read(entry: Entry, source: Any, options: Options, choices: dict[str, Sequence[str]]) -> dict[str, Any]:
    if entry.role not in SIDES:
        return {"": read_beside(entry.role, source)}
    try:
        found = read_models(source, options, is_truth=entry.role == "truth")
    except NeedsChoice as question:
        choices |= {"columns": question.headings} if question.headings else {}
        raise
    first = next(iter(found.values()))
    if entry.role == "truth" and not entry.is_confirmed and has_real_scores(first):
        raise NeedsChoice(
            Message("It has scores, so it looks like a model's output and not a ground truth."),
            Message("Settle it below."),
            options=["role"],
            file=entry.name,
        )
    choices |= {"columns": first.hints.headings, "sheet": first.hints.sheets, "split": splits_in(first)}
    return {inner: boxes.changed(options=Options()) for inner, boxes in found.items()}


def with_names_opened(options: Mapping[str, Any]) -> dict[str, Any]:
    """A names file is kept whole, since a data.yaml says more than the names."""
    opened = with_settings_read(options)
    for name in options.keys() & {"class_names", "truth_class_names"}:
        value = options[name]
        if isinstance(value, Mapping) or (
            isinstance(value, list | tuple) and all(isinstance(v, str) for v in value)
        ):
            opened[name] = read_names(value)
        elif value is not None and not isinstance(value, Upload):
            file = names_file(value, options.get("encoding"))
            read_names(file)
            opened[name] = Upload(file.base, file.read())
        elif value is not None:
            read_names(value, options.get("encoding"))
    return opened


def layout_where_open(draft: Draft[Any], new: Sequence[Entry], options: Options) -> Draft[Any]:
    """A box format is meant for the files that do not say, and not for a COCO file beside them."""
    saying = [each for each in new if all(len(boxes.hints.layouts) == 1 for boxes in each.found.values())]
    if options.box_format is None or len(saying) == len(new):
        return draft
    for entry in saying:
        draft = draft.replaced(entry, entry.without_option("box_format"))
    return draft


def needless_options(entry: Entry) -> list[str]:
    found = entry.found.values()
    has_ids = any(boxes.labels and all(label.id is not None for label in boxes.labels) for boxes in found)
    matters = {
        "angles": False,
        "box_format": any(not boxes.hints.layout_is_fixed for boxes in found),
        "score_column": any(boxes.numbers.shape[1] == 5 for boxes in found),
        "class_offset": has_ids,
        "class_order": has_ids,
        "class_names": has_ids and all(label.name is None for boxes in found for label in boxes.labels),
        "join_by": any(image.id for boxes in found for image in boxes.images[:1]),
        "image_offset": any(
            value_key(stem_key(each.id or each.title)) for b in found for each in b.images[:1]
        ),
        "box_scale": any(boxes.hints.scales for boxes in found),
        "copies": False,
        "crowds": any(boxes.crowd is not None and boxes.crowd.any() for boxes in found),
        "similar_classes": False,
        "split": entry.choices.get("split"),
        "columns": entry.files and entry.choices.get("columns"),
        **dict.fromkeys(("class_map", "group_by", "thresholds", "costs", "steps"), False),
        "images": False,
        "metadata": False,
        "image_sizes": any(boxes.is_normalised for boxes in found),
        "skip_invalid": False,
    }
    return [option for option, does in matters.items() if not does]


def guessed_columns(entry: Entry) -> dict[str, str]:
    """A heading for each role, to start a picker from."""
    headings = entry.choices.get("columns", ())
    guessed = guess_roles(headings) | side_columns(headings, is_truth=entry.role == "truth")
    for role, other in {"image": "image_id", "label": "class_id", "x1": "x", "y1": "y"}.items():
        guessed.setdefault(role, guessed.get(other, ""))
    if not any(guessed.values()) and len(headings) in (6, 7):
        return dict(zip(("image", "label", "x1", "y1", "x2", "y2", "score"), headings, strict=False))
    return guessed


def first_rows_of(entry: Entry, count: int) -> dict[str, list[str]]:
    """Of a table whose columns the user has to choose."""
    from metrics.readers.tables.reading import read_table  # COCO's files need no Arrow.

    try:
        wish = box_wish(Options(sheet=entry.options.get("sheet")), is_truth=entry.role == "truth")
        table = read_table(entry.opened().files[0], wish).head(count)
    except InputError:
        return {}
    return {heading: table.text(heading) for heading in table.columns}
