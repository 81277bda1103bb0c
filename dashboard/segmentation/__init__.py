"""The views of the Segmentation page."""
