"""The upload flow of the three tasks."""
