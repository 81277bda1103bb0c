"""A control for each reading option, and which of them matter for an entry."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from dashboard.data.column_picker import show_column_picker
from dashboard.data.editor import Editor, as_uploads
from dashboard.data.uploaders import show_uploader
from dashboard.i18n.language import tr, translate
from dashboard.output.option_titles import option_title
from metrics.messages import flag
from metrics.project.choices import ALL_SPLITS, LAYOUT_TITLES, TWIN_OPTIONS, Annotations, splits_in
from metrics.project.drafts.draft import Entry
from metrics.project.formats import FORMATS

_ENCODINGS = (
    "utf-8",
    "utf-16-le",
    "gb18030",
    "big5",
    "shift_jis",
    "euc-kr",
    "cp1250",
    "cp1251",
    "cp1252",
    "cp437",
)
_COLUMN_OPTIONS = ("label", "query", "document", "relevance")


def options_that_matter(editor: Editor, entry: Entry) -> list[str]:
    """Under their plain names. Those that need the file read again are offered only where it is at hand."""
    again = {"format": True, "encoding": True, "sheet": len(entry.sheets) > 1}
    matters: dict[str, object] = {}
    if editor.task == "detection":
        found = [each for each in entry.found.values() if isinstance(each, Annotations)]
        has_ids = any(boxes.labels and all(label.id is not None for label in boxes.labels) for boxes in found)
        is_model = entry.role == "model"
        matters = {
            "box_format": any(not boxes.hints.layout_is_fixed for boxes in found),
            "score_column": is_model and any(boxes.numbers.shape[1] == 5 for boxes in found),
            "class_offset": has_ids and is_model,
            "class_order": has_ids and is_model,
            "join_by": is_model and any(image.id for boxes in found for image in boxes.images[:1]),
            "split": not is_model and any(splits_in(boxes) for boxes in found),
            "class_names": has_ids and all(label.name is None for boxes in found for label in boxes.labels),
            "image_sizes": any(boxes.is_normalised for boxes in found),
            "skip_invalid": editor.draft.shared.get("skip_invalid"),
        }
        again |= {"angles": False, "columns": bool(entry.columns)}
    options = matters | (again if entry.uploads else {})
    return [option for option, does in options.items() if does or option in entry.options]


def show_control(editor: Editor, entries: Sequence[Entry], option: str, place: str) -> None:
    """`place` keeps apart the copies of one control on a page."""
    draft, name = editor.draft, option.removeprefix("truth_").removeprefix("qrels_")
    is_truth_s = (name != option or name == "split") and entries[0].role != "truth"
    owner = draft.truth if is_truth_s else entries[0]
    value = (draft.shared if name in draft.SHARED else owner.options).get(name)
    title, key = option_title(option), editor.key(place, option)
    stated = (
        f"truth_{name}"
        if editor.task == "detection" and owner.role == "truth" and name in TWIN_OPTIONS
        else option
    )
    widget = {
        **editor.with_value(key, lambda new: draft.changed(entries, {option: new})),
        "help": tr("On the command line: `{flag}`", flag=flag(stated)),
    }
    if name == "class_offset":
        st.number_input(title, -100_000, 100_000, value, 1, placeholder="0", **widget)
    elif name == "skip_invalid":
        st.toggle(title, bool(value), **widget)
    elif name == "columns":
        show_column_picker(editor, entries, option, place)
    elif name == "class_names":
        _names_control(editor, entries, option, key, is_set=value is not None)
    elif name in ("images", "image_sizes", "metadata"):
        show_uploader(editor, name, side_file_labels()[name], place)  # type: ignore[arg-type]
    elif name == "score":
        st.multiselect(
            title,
            owner.columns,
            [c for c in value or () if c in owner.columns],
            placeholder=tr("Automatic"),
            **widget,
        )
    else:
        choices = {None: tr("Automatic"), **_choices(editor, owner, name)}
        choices.setdefault(value, str(value))
        st.selectbox(title, list(choices), list(choices).index(value), choices.__getitem__, **widget)


def side_file_labels() -> dict[str, str]:
    return {
        "images": tr("Photos, or a zip of them"),
        "image_sizes": tr("Image sizes: a table of image, width and height"),
        "metadata": tr("Metadata: a table with a row for each image, to slice by"),
    }


def _choices(editor: Editor, entry: Entry, name: str) -> Mapping[Any, str]:
    listed = {"sheet": entry.sheets, "encoding": _ENCODINGS, "positive": entry.classes}
    if name in listed or name in _COLUMN_OPTIONS:
        return {each: each for each in listed.get(name, entry.columns)}
    if name == "split":
        splits = [split for boxes in entry.found.values() for split in splits_in(boxes)]
        return {**{split: split for split in splits}, ALL_SPLITS: tr("All")}
    return {
        "format": {each.key: each.title.render(translate) for each in FORMATS[editor.task]},
        "box_format": {layout: title.render(translate) for layout, title in LAYOUT_TITLES.items()},
        "score_column": {"second": tr("Second, after the class"), "last": tr("Last")},
        "join_by": {"name": tr("File name"), "id": tr("Id")},
        "angles": {
            "radians": tr("Radians, clockwise"),
            "degrees": tr("Degrees, clockwise"),
            "degrees-anticlockwise": tr("Degrees, anticlockwise"),
        },
        "class_order": {
            "as-written": tr("The truth's own ids"),
            "listed": tr("Positions in the truth's list"),
            "alphabetical": tr("Positions in alphabetical order"),
            "coco80": tr("COCO's classes, from 0 to 79"),
            "coco91": tr("COCO's classes, from 1 to 90"),
        },
    }[name]


def _names_control(editor: Editor, entries: Sequence[Entry], option: str, key: str, *, is_set: bool) -> None:
    def receive(file: Any) -> Any:
        return editor.draft.changed(entries, {option: as_uploads(file)[0]}) if file else editor.draft

    label = tr("{option}: a names file or data.yaml", option=option_title(option))
    st.file_uploader(label, **editor.with_value(key, receive))
    if is_set:
        forget = editor.acting(editor.draft.changed, entries, {option: None})
        st.button(
            tr("Stop using these names"),
            key=f"{key}_remove",
            on_click=forget,
            type="tertiary",
            icon=":material/close:",
        )
