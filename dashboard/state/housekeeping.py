"""Give back the memory of visitors who have left."""

from __future__ import annotations

import gc
import time

import streamlit as st

AT_MOST_EVERY_SECONDS = 10

# What the imports made stays for good, and would make every collection a pause for all visitors.
gc.freeze()
_last = {"collected": time.monotonic()}


def tidy_for_new_visitor() -> None:
    """An ended session is full of reference cycles, and Python seldom looks for them in a large process."""
    if "is_known" in st.session_state:
        return
    st.session_state["is_known"] = True
    if time.monotonic() - _last["collected"] > AT_MOST_EVERY_SECONDS:
        _last["collected"] = time.monotonic()
        gc.collect()
