"""Tables in any container, as columns of text and numbers."""
