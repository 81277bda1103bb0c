"""What the three tasks share."""
