"""Ground truth and detections."""
