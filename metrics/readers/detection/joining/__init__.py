"""Two sides as they were read, brought onto shared images, classes and units."""
