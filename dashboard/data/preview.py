"""Both sides' boxes on a few images, where a wrong layout or scale is seen at once."""

from __future__ import annotations

import numpy as np
import streamlit as st

from dashboard.data.editor import Editor
from dashboard.data.problems import waiting_groups
from dashboard.i18n.language import tr
from dashboard.output.photos import open_photo
from dashboard.output.pictures.canvas import Canvas, Look, Shape
from dashboard.state import query, url
from dashboard.widgets.choices import url_select
from dashboard.widgets.fragments import fragment
from dashboard.widgets.viewer import show_cards
from metrics.detection.dataset import Dataset
from metrics.messages import NeedsChoice, Settings
from metrics.tasks.detection.project import Project

IMAGES = 4
_MOST_BOXES = 60
_MOST_TAGS = 4
# Not the colours of outcomes, since nothing here has been matched.
_TRUTH, _DETECTION = Look("", "#1673e6", True), Look("", "#f2a900", False)


def show_choice_preview(editor: Editor) -> bool:
    """Under each answer to the first open question, since a picture helps to choose. False without one."""
    asked = [
        (e, entries) for e, entries in waiting_groups(editor) if isinstance(e, NeedsChoice) and e.repairs
    ]
    if not asked:
        return False
    error, entries = asked[0]
    labels = [Settings(repair.changes).render() for repair in error.repairs]
    key = editor.key("previewed")
    at = st.selectbox(tr("Preview the choice"), range(len(labels)), 0, labels.__getitem__, key, width=420)
    tried = st.session_state.get("tried_choice")
    if tried is None or tried[0] != (key, at):
        tried = (key, at), editor.draft.changed(entries, error.repairs[at].changes).scored.result
        st.session_state["tried_choice"] = tried
    if tried[1]:
        show_preview(tried[1], next(iter(entries[0].models), None))
    return bool(tried[1])


@fragment
def show_preview(project: Project, first: str | None = None) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.markdown(
            tr("**Preview.** Dotted boxes are the truth, and solid ones the most confident detections.")
        )
        names = sorted(project.models, key=lambda name: name != first)
        models = {name: name for name in names}
        model = (
            url_select(tr("Model"), models, key="preview", width=220, hide_label=True)
            if names[1:]
            else names[0]
        )
        turn = query.count(url.parameters(), "preview_turn") or 0
        st.button(
            tr("Other images"),
            icon=":material/refresh:",
            on_click=url.write,
            args=("preview_turn", str(turn + 1)),
        )
    dataset = project.models[model]
    cards = []
    for image in preview_images(dataset, turn):
        name = dataset.images[image]
        canvas = Canvas.of_image(dataset, name, open_photo(project.photo(name), longest=640))
        cards.append(canvas.card(_shapes(dataset, image, canvas), whole=True, colour="transparent"))
    show_cards(cards)


def preview_images(dataset: Dataset, turn: int) -> list[int]:
    """Spread over the images, of those with boxes from both sides where there are any."""
    sides = (dataset.objects, dataset.predictions)
    filled = sum((np.bincount(side.image, minlength=len(dataset.images)) > 0).astype(int) for side in sides)
    candidates = np.flatnonzero(filled == np.max(filled, initial=0))
    step = max(len(candidates) // IMAGES, 1)
    return np.roll(candidates, -turn)[::step][:IMAGES].tolist()


def _shapes(dataset: Dataset, image: int, canvas: Canvas) -> list[Shape]:
    """As many detections as there are objects, so that a low threshold does not bury the picture."""
    objects, found = dataset.objects, dataset.predictions
    truth = np.flatnonzero((objects.image == image) & (objects.label >= 0))[:_MOST_BOXES]
    own = np.flatnonzero(found.image == image)
    best = own[np.argsort(-found.score[own], kind="stable")][: max(len(truth), 1)]
    names = [dataset.classes[label] for label in objects.label[truth]]
    has_tags = 0 < len(truth) <= _MOST_TAGS
    shapes = []
    for row in best:
        name = dataset.classes[found.label[row]]
        hover = f"{name} {found.score[row]:.3g}" if dataset.has_scores else name
        # A class that the image lacks is the sign of shifted ids.
        tag = name if has_tags and name not in names else ""
        shapes.append(canvas.shape("", found.corners[row], _DETECTION, tag=tag, hover=hover))
    for corners, name in zip(objects.corners[truth], names, strict=True):
        shapes.append(canvas.shape("", corners, _TRUTH, tag=name if has_tags else "", hover=name))
    return shapes
