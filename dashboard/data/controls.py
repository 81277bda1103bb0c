"""A control for each reading option, and which of them matter for a side."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from dashboard.data.column_picker import show_column_picker
from dashboard.data.draft import SHARED_OPTIONS, Side
from dashboard.data.state import PageState
from dashboard.data.uploaders import as_uploads
from dashboard.i18n.language import tr, translate
from dashboard.output.text import for_markdown
from metrics.readers.detection.parts.annotations import Reading
from metrics.readers.detection.joining.layouts import describe
from metrics.readers.detection.joining.splits import ALL_SPLITS, splits_in
from metrics.messages import flag
from metrics.readers.detection.parts.options import LAYOUTS
from metrics.readers.files.sources import open_source


def options_that_matter(state: PageState, side: Side) -> list[str]:
    """Named as on the command line."""
    found = list(side.found.values())
    has_ids = any(boxes.labels and all(label.id is not None for label in boxes.labels) for boxes in found)
    is_bare = has_ids and all(label.name is None for boxes in found for label in boxes.labels)
    prefix = "truth_" if side.is_truth else ""
    matters = {
        f"{prefix}box_format": any(not boxes.layout_is_fixed for boxes in found),
        "score_column": not side.is_truth and any(boxes.numbers.shape[1] == 5 for boxes in found),
        "class_offset": has_ids and not side.is_truth,
        "class_order": has_ids and not side.is_truth,
        f"{prefix}class_names": is_bare or side.options.class_names is not None,
        "split": side.is_truth and any(splits_in(boxes) for boxes in found),
        "image_sizes": any(boxes.is_normalised for boxes in found),
        f"{prefix}sheet": len(side.sheets) > 1,
        "skip_invalid": state.draft.shared.skip_invalid,
        f"{prefix}columns": any(boxes.headings for boxes in found),
    }
    return [option for option, does in matters.items() if does]


def show_control(state: PageState, sides: Sequence[Side], option: str, place: str) -> None:
    """`place` keeps apart the copies of one control on a page."""
    draft, name = state.draft, option.removeprefix("truth_")
    owner = draft.truth if option != name and draft.truth else sides[0]
    value = getattr(draft.shared if option in SHARED_OPTIONS else owner.options, name)
    key = state.key(place, option)
    widget = {
        **state.with_value(key, lambda new: draft.change(sides, {option: new})),
        "help": tr("On the command line: `{flag}`", flag=flag(option)),
    }
    if name in ("box_format", "score_column", "class_order", "split", "sheet"):
        label, choices = _choices(state, owner, name)
        choices = {None: tr("Automatic"), **choices}
        choices.setdefault(value, value)
        st.selectbox(label, list(choices), list(choices).index(value), choices.__getitem__, **widget)
    elif name == "class_offset":
        st.number_input(tr("Add to the class ids"), -100_000, 100_000, value, 1, placeholder="0", **widget)
    elif name == "skip_invalid":
        st.toggle(tr("Skip bad records, and count them"), value, **widget)
    elif name == "columns":
        show_column_picker(state, sides, option, place)
    elif name in ("class_names", "images", "image_sizes"):
        _file_control(state, sides, option, value, widget)


def _choices(state: PageState, side: Side, name: str) -> tuple[str, Mapping[Any, str]]:
    if name == "sheet":
        return tr("Sheet"), {sheet: sheet for sheet in side.sheets}
    if name == "box_format":
        return tr("Box layout"), {layout: describe(Reading(layout)).render(translate) for layout in LAYOUTS}
    if name == "score_column":
        return tr("Where the score is"), {"second": tr("Second, after the class"), "last": tr("Last")}
    if name == "split":
        truth = state.draft.truth
        splits = [split for boxes in (truth.found.values() if truth else ()) for split in splits_in(boxes)]
        return tr("Split to score"), {**{split: split for split in splits}, ALL_SPLITS: tr("All")}
    return tr("What the class ids count"), {
        "as-written": tr("The truth's own ids"),
        "listed": tr("Positions in the truth's list"),
        "alphabetical": tr("Positions in alphabetical order"),
        "coco80": tr("COCO's classes, from 0 to 79"),
        "coco91": tr("COCO's classes, from 1 to 90"),
    }


def _file_control(
    state: PageState, sides: Sequence[Side], option: str, value: Any, widget: dict[str, Any]
) -> None:
    def receive(files: Any) -> None:
        if uploads := as_uploads(files if isinstance(files, list) else files and [files]):
            state.draft.change(sides, {option: open_source(uploads)})

    label = {
        "class_names": tr("The detections' class names: a names file or data.yaml"),
        "truth_class_names": tr("The truth's class names: a names file or data.yaml"),
        "images": tr("Photos, or a zip of them"),
        "image_sizes": tr("Image sizes: a table of image, width and height"),
    }[option]
    arguments = widget | state.with_value(widget["key"], receive)
    st.file_uploader(label, accept_multiple_files=option == "images", **arguments)
    if value is not None:
        st.button(
            tr("Stop using {name}", name=for_markdown(str(value.name))),
            key=f"{widget['key']}_remove",
            on_click=state.acting(state.draft.change, sides, {option: None}),
            type="tertiary",
            icon=":material/close:",
        )
