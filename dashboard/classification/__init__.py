"""The views of the classification page."""
