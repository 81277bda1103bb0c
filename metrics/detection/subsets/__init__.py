"""Scores on parts of the images: slices, and the random halves that intervals come from."""
