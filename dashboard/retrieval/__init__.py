"""The views of the retrieval page."""
