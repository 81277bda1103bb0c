"""The Marking page's views."""
