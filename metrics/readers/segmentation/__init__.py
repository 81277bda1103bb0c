"""From masks, probability maps and outlines to counts of pixels."""
