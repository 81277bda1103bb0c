"""The boxes behind a number: a gallery of crops, and one whole image."""

import streamlit as st

from dashboard.detection.controls import current_view
from dashboard.detection.gallery import show_gallery
from dashboard.detection.image_view import show_image
from dashboard.detection.selection import choose_cases
from dashboard.state import url

view = current_view()
if images := url.names("image", view.evaluation.dataset.images):
    show_image(choose_cases(view, with_controls=False), images[-1])
else:
    toolbar = st.container(horizontal=True, vertical_alignment="center")
    with toolbar:
        selection = choose_cases(view, with_controls=True)
    show_gallery(selection, toolbar)
