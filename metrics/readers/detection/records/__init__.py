"""Boxes from JSON's and XML's records, in one file or several."""
