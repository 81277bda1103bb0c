"""One module for each format of boxes. Each returns a `Annotations`."""
