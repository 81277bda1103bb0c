"""Pictures as trees of HTML and SVG elements, light enough to redraw at every step of a drag."""
