"""Boxes that are given in Python as arrays, tensors or a library's objects."""
