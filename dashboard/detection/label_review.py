"""The Labels page's parts: the suspects, their review in the viewer, and what the decisions lead to."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from dashboard.i18n.language import tr
from dashboard.output import label_review
from dashboard.output.exports import to_csv
from dashboard.output.pictures import suspects as pictures
from dashboard.output.pictures.canvas import Canvas
from dashboard.output.text import for_markdown, markdown_message, plain_message
from dashboard.state import url
from dashboard.state.session import (
    current_draft,
    current_editing,
    current_project,
    current_work,
    is_sample,
    sample_name,
)
from dashboard.state.view import View
from dashboard.widgets.choices import paged, url_select
from dashboard.widgets.streamlit_adapter import Container
from dashboard.widgets.tables import csv_download, download, show_table
from dashboard.widgets.viewer import (
    PER_PAGE,
    Action,
    around,
    backdrop,
    return_to_card,
    show_cards,
    show_viewer,
)
from metrics.detection.audit.suspects import KIND_NAMES
from metrics.messages import InputError
from metrics.project import Upload
from metrics.tasks.detection.audit import FAVOURS, Audit
from metrics.tasks.detection.export import ORIGINAL, Export
from metrics.writers import WRITERS
from metrics.writers.originals import EDITORS


def current_audit(view: View) -> Audit:
    truth = current_draft().truth
    if truth:
        # Whatever else lay in a folder on the server is not for its visitors.
        shown = (each for each in truth.files if isinstance(each, Upload) or each.path in truth.digests)
        truth = replace(truth, files=tuple(shown))
    return Audit(current_project(), current_work().decisions, view.protocol, truth)


def listed_places(audit: Audit, view: View) -> list[int]:
    """Of the suspects that the URL's filters leave."""
    places, kind, verdict = label_review.suspects_in_view(audit, view), url.read("kind"), url.read("verdict")
    if kind in KIND_NAMES:
        places = [at for at in places if audit.suspects[at].kind == kind]
    if verdict in _verdicts():
        given = {at: each.verdict for at, each in audit.decided.items()}
        places = [at for at in places if given.get(at, "undecided") == verdict]
    return places


def show_suspects(audit: Audit, view: View, toolbar: Container) -> None:
    places = listed_places(audit, view)
    counts = Counter(audit.suspects[at].kind for at in label_review.suspects_in_view(audit, view))
    kinds = {str(kind): f"{plain_message(name)} ({counts[kind]:,})" for kind, name in KIND_NAMES.items()}
    first = next((at for at in places if at not in audit.decided), None)
    with toolbar:
        every = f"{tr('All kinds')} ({counts.total():,})"
        url_select(tr("Kind"), {"": every, **kinds}, key="kind", width=180, hide_label=True)
        url_select(
            tr("Decision"), {"": tr("Any decision"), **_verdicts()}, key="verdict", width=150, hide_label=True
        )
        st.button(
            tr("Review"),
            type="primary",
            disabled=first is None,
            on_click=_open,
            args=({"id": (first or 0) + 1},),
        )
        st.space("stretch")
        page = paged(len(places), PER_PAGE)
    if not places:
        st.info(tr("There are no such suspects."))
        return
    cards = [pictures.suspect_card(audit, at, view) | {"id": str(at + 1)} for at in places[page]]
    show_cards(cards, _open)
    with st.container(horizontal=True, vertical_alignment="center"):
        key = tr(
            "Likeliest first, by all models together. Dotted boxes are labels and solid ones suggestions."
        )
        st.caption(f"{key} {label_review.progress_sentence(audit)}", width="stretch")
        if is_sample() and sample_name() != "labels":
            text = tr("Try the sample with planted errors")
            st.button(text, type="tertiary", on_click=url.apply_query, args=({"sample": "labels"},))
        csv_download(lambda: audit.table().iloc[places], key="suspects")


def show_review(audit: Audit, view: View, current: int) -> None:
    places = sorted({*listed_places(audit, view), current})
    near = around(places.index(current), len(places))
    slides = [_slide(audit, view, places[at], at, len(places)) for at in near]
    switches = [
        (tr("Label"), pictures.SUSPECT.group, pictures.SUSPECT.colour),
        (tr("Suggestion"), pictures.SUGGESTION.group, pictures.SUGGESTION.colour),
        (tr("Other labels"), pictures.OTHER.group, pictures.OTHER.colour),
    ]
    review = {
        "classes": audit.classes,
        "canUndo": bool(audit.decisions),
        "progress": label_review.progress_sentence(audit),
    }
    data = {"slides": slides, "at": near.index(places.index(current)), "switches": switches, "review": review}
    with st.container(horizontal=True, vertical_alignment="center", key="offer_export"):
        if all(at in audit.decided for at in places):
            st.success(tr("Every suspect in this list is decided."), icon=":material/check_circle:")
            st.button(tr("Effect and export"), type="primary", on_click=_to_export)
    show_viewer(data, partial(_act, view))


def _to_export() -> None:
    url.write("suspect", None)
    url.write("tab", "effect")


def show_effect(audit: Audit, view: View) -> None:
    st.markdown(f"**{label_review.progress_sentence(audit)}**")
    if any(each.verdict == "accepted" for each in audit.decisions):
        effect = label_review.effect_table(audit, view)
        show_table(effect, key="label_effect", headings=label_review.effect_headings(view), signed=["change"])
        st.markdown(f"{for_markdown(label_review.order_sentence(effect))} {markdown_message(FAVOURS)}")
    else:
        st.info(tr("Accept a fix to see what it does to each model's score."))
    st.subheader(tr("Export"))
    st.caption(tr("The original truth is never changed, and the other pages still use it."))
    if obstacle := audit.exports.tried():
        st.info(markdown_message(obstacle))
    else:
        _show_own_files(audit.exports)
    _show_conversion(audit.exports, has_own=not obstacle)
    download(tr("Decisions as CSV"), lambda: to_csv(audit.decisions_table()), "decisions.csv")


def _show_own_files(exports: Export) -> None:
    label = tr("Your {format} files with the fixes", format=EDITORS[exports.own_format].title)
    with st.container(border=True, gap=None):
        download(f"**{label}**", partial(exports.write, ORIGINAL), f"corrected{exports.suffix}")
        st.caption(
            tr("Only the fixed labels differ. Unpack it over the original folder, which keeps its photos.")
            if exports.suffix == ".zip"
            else tr("Only the fixed labels differ, so it can take the original's place.")
        )


def _show_conversion(exports: Export, *, has_own: bool) -> None:
    """What a format cannot hold comes before its download."""
    titles = {key: each.title for key, each in WRITERS.items() if not has_own or exports.settle(key) == key}
    choices = {"": tr("Choose a format"), **titles} if has_own else titles
    if not (key := url_select(tr("Convert to another format"), choices, key="convert", width=240)):
        return
    try:
        losses = exports.losses(key)
    except InputError as error:
        st.warning(markdown_message(error))
        return
    st.markdown(
        "\n".join(f"- {markdown_message(each)}" for each in losses) or tr("It holds every label as it is.")
    )
    label = tr("Corrected truth as {format}", format=titles[key])
    download(label, partial(exports.write, key), f"corrected-{key}{WRITERS[key].suffix}")


def _verdicts() -> dict[str, str]:
    return {"undecided": tr("Undecided"), "accepted": tr("Accepted"), "rejected": tr("Rejected")}


def _slide(audit: Audit, view: View, at: int, place: int, count: int) -> dict[str, Any]:
    suspect = audit.suspects[at]
    canvas = Canvas.of(view, suspect.image)
    shapes = [
        *pictures.suspect_shapes(audit, at, view, canvas),
        *pictures.other_labels(suspect, view, canvas),
    ]
    return {
        **backdrop(audit.project, canvas),
        "id": str(at + 1),
        "focus": shapes[0]["id"],
        "position": tr("{place:,} of {count:,}", place=place + 1, count=count),
        "panels": [{"title": tr("Likelihood {value:.2f}", value=suspect.likelihood), "shapes": shapes}],
        "heading": pictures.suspect_title(suspect),
        "reason": plain_message(suspect.reason),
        "fix": pictures.fix_text(audit, at),
        "verdict": pictures.verdict_text(audit.decided.get(at), suspect),
    }


def _open(entry: Action) -> None:
    url.write("suspect", str(entry["id"]))


def _act(view: View, action: Action) -> None:
    before = audit = current_audit(view)
    at, label = int(action["id"]) - 1, action.get("value")
    # The decisions before and after each change of mind, since the list keeps only the latest.
    changes = st.session_state.setdefault("changes_of_mind", [])
    if not 0 <= at < len(audit.suspects):
        return
    if action["do"] == "go":
        _open(action)
    elif action["do"] == "close":
        places = listed_places(audit, view)
        return_to_card(action["id"], places.index(at) if at in places else None)
        url.write("suspect", None)
    elif action["do"] == "accept" and label in (None, *audit.classes):
        audit = audit.accept(at, label=label)
    elif action["do"] == "reject":
        audit = audit.reject(at)
    elif action["do"] == "undo" and audit.decisions:
        _open({"id": next((p for p, each in audit.decided.items() if each is audit.decisions[-1]), at) + 1})
        is_known = changes and changes[-1][1] == audit.decisions
        audit = replace(audit, decisions=changes.pop()[0]) if is_known else audit.undo()
    if audit is not before:
        if action["do"] != "undo" and len(audit.decisions) == len(before.decisions):
            changes.append((before.decisions, audit.decisions))
        shown, editing = current_draft(), current_editing()
        editing.ask_edit(
            lambda work: work.with_draft("detection", work.drafts.get("detection", shown)).with_decisions(
                audit.decisions, shown.truth
            )
        )
        editing.catch_up()  # The next of several quick decisions builds on this one.
