"""The `.boxscore` file: a zip of a versioned JSON manifest and Parquet. docs/projects.md has the format."""
