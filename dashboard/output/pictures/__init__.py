"""Shapes on photos, as plain data for the gallery, the viewer and the report."""
