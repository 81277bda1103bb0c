"""The boxes behind a number: a gallery of crops, and one whole image or its video."""

import streamlit as st

from dashboard.detection.controls import current_view
from dashboard.detection.gallery import show_gallery
from dashboard.detection.image_view import show_image
from dashboard.detection.player import show_events, show_player
from dashboard.detection.selection import choose_cases
from dashboard.output.pictures.events import Events
from dashboard.state import url

view = current_view()
if images := url.names("image", view.evaluation.dataset.images):
    chosen = choose_cases(view, with_controls=False)
    if isinstance(chosen, Events):
        show_player(chosen, images[-1])
    else:
        show_image(chosen, images[-1])
else:
    toolbar = st.container(horizontal=True, vertical_alignment="center")
    with toolbar:
        chosen = choose_cases(view, with_controls=True)
    if isinstance(chosen, Events):
        show_events(chosen, toolbar)
    else:
        show_gallery(chosen, toolbar)
