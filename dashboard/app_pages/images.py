"""The boxes behind a number: a gallery of crops, and one whole image."""

import streamlit as st

from dashboard.detection.controls import current_view
from dashboard.detection.gallery import show_gallery
from dashboard.detection.image_view import show_image
from dashboard.detection.selection import choose_cases

view = current_view()
image = st.query_params.get("image")
if image is not None and image in view.evaluation.dataset.images:
    show_image(view, image)
else:
    toolbar = st.container(horizontal=True, vertical_alignment="center")
    with toolbar:
        selection = choose_cases(view)
    show_gallery(selection, toolbar)
