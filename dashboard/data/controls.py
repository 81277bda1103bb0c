"""A control for each reading option, and which of them matter for an entry."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from dashboard.data.column_picker import show_column_picker
from dashboard.data.editor import Editor
from dashboard.data.uploaders import show_uploader
from dashboard.i18n.language import tr, translate
from dashboard.output.option_titles import option_title
from dashboard.widgets.uploads import show_dropzone
from metrics.messages import Message, flag
from metrics.options import Option, kinds, option_named, options_of, truth_name
from metrics.project.draft import Draft
from metrics.project.entry import Entry


def options_that_matter(editor: Editor, entry: Entry) -> list[str]:
    """Under their plain names. Those that need the files read again are offered only where they are kept."""
    draft = editor.draft
    needless = {*draft.task.needless(entry), *["sheet"] * (len(entry.choices.get("sheet", ())) < 2)}
    return [
        name
        for name, row in options_of([editor.task]).items()
        if name == row.name and row.whose in ("each side", "both sides", "project", entry.role)
        if name in entry.options
        or (name in draft.shared and row.kind in (kinds.SWITCH, kinds.TEXT))
        or (name not in needless and (entry.files or row.step != "read"))
    ]


def show_control(editor: Editor, entries: Sequence[Entry], name: str, place: str) -> None:
    """`place` keeps apart the copies of one control on a page."""
    draft, option = editor.draft, option_named(name)
    assert option
    is_for_truth = name != option.name or option.whose == "truth"
    owner = draft.truth if is_for_truth and entries[0].role != "truth" else entries[0]
    value = (draft.shared if option.whose == "project" else owner.options).get(option.name)
    title, key = option_title(name), editor.key(place, name)
    stated = truth_name(option.name, editor.task) if owner.role == "truth" else name
    widget = {
        **editor.with_value(key, _set, list(entries), name),
        "help": tr("On the command line: `{flag}`", flag=flag(stated)),
    }
    choices = _choices(editor, owner, option)
    if option.is_input:
        show_uploader(editor, name, side_file_labels().get(name, title), place)
    elif option.kind.holds:
        _file_control(editor, entries, name, key, is_set=value is not None)
    elif option.kind is kinds.HEADINGS:
        show_column_picker(editor, entries, name, place)
    elif option.kind is kinds.RENAMING:
        pairs = " ".join(f"{old}={new or ''}" for old, new in (value or {}).items())
        typed = widget | editor.with_value(key, _set_pairs, list(entries), name)
        st.text_input(title, pairs, placeholder="7=0 8=1 9=", **typed)
    elif option.kind is kinds.SWITCH:
        st.toggle(title, bool(value), **widget)
    elif option.kind is kinds.TEXTS:
        chosen = [each for each in value or () if each in choices]
        st.multiselect(title, list(choices), chosen, placeholder=tr("Automatic"), **widget)
    elif option.kind is kinds.TEXT:
        titles = {None: tr("Automatic"), **choices}
        titles.setdefault(value, str(value))
        st.selectbox(title, list(titles), list(titles).index(value), titles.__getitem__, **widget)
    else:
        step = 1 if option.kind.typed_as is int else 0.01
        st.number_input(
            title,
            -100_000 * step,
            100_000 * step,
            value,
            step,
            placeholder=str(option.default or 0),
            **widget,
        )


def side_file_labels() -> dict[str, str]:
    return {
        "images": tr("Photos, or a zip of them"),
        "image_sizes": tr("Image sizes: a table of image, width and height"),
        "metadata": tr("Metadata: a table with a row for each image, to slice by"),
    }


def _choices(editor: Editor, entry: Entry, option: Option) -> Mapping[Any, str]:
    """Those that the files offer, and those of the table."""
    listed = (
        {each.key: each.title for each in editor.draft.task.formats}
        if option.name == "format"
        else option.choices
    )
    return {each: each for each in entry.choices.get(option.name, ())} | {
        value: title.render(translate) if isinstance(title, Message) else value
        for value, title in listed.items()
    }


def _set(draft: Draft[Any], entries: Sequence[Entry], option: str, value: Any) -> Draft[Any]:
    return draft.changed(entries, {option: value})


def _set_pairs(draft: Draft[Any], entries: Sequence[Entry], option: str, text: str) -> Draft[Any]:
    row = option_named(option)
    assert row
    return _set(draft, entries, option, row.checked(text.split(), option, is_typed=True))


def _file_control(editor: Editor, entries: Sequence[Entry], option: str, key: str, *, is_set: bool) -> None:
    is_names = option.endswith("class_names")
    label = (
        tr("{option}: a names file or data.yaml", option=option_title(option))
        if is_names
        else option_title(option)
    )
    st.caption(label)
    show_dropzone(label, editor.target(entries[0].role, option, entries), key=key, many=False)
    if is_set:
        forget = editor.acting(_set, list(entries), option, None)
        st.button(
            tr("Stop using these names") if is_names else tr("Remove"),
            key=f"{key}_remove",
            on_click=forget,
            type="tertiary",
            icon=":material/close:",
        )
