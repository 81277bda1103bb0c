"""The export's views, for every task."""
