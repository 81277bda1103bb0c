"""One self-contained HTML file for any task."""
