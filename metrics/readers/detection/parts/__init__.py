"""What the formats and the joining share."""
