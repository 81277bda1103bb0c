"""A task's `WriteUp` as the tables, figures and methods of a paper."""
