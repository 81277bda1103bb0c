"""Boxes from a table with a row for each."""
