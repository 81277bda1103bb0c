"""The entry points, which take whatever the readers take."""
