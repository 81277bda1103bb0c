"""Boxes from lines of a word and some numbers."""
