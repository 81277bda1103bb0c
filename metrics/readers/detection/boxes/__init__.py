"""One side's boxes as they were read, with their names, numbers and options."""
