"""Scoring many people's submissions against one truth, each on its own."""
