"""From overlaps to hits, and from hits to AP."""
