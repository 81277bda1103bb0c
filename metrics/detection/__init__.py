"""Object detection: overlaps once, a match per IoU, a look-up per confidence."""
