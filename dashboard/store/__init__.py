"""Visitors' projects, kept in SQLite. docs/hosting.md says what is kept, where, and within which limits."""
