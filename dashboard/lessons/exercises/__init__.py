"""Problems that are small enough to do by hand, and their printable sheets."""

MOST_SHEETS = 500
"""In a class set."""
