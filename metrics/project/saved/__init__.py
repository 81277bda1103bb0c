"""The `.boxscore` file: a zip of a versioned JSON manifest and blobs. docs/projects.md has the format."""
