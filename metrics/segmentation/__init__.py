"""Semantic segmentation, scored from counts of pixels. It never sees a mask."""
