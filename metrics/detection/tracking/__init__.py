"""Objects that last through the frames of a video, and the trackers that follow them."""
