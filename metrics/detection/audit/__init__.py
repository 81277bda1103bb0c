"""Likely mistakes in the ground truth, decisions about them, and the truth that those give."""
