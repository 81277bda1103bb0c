"""The course: its text in Markdown, an example to move for each lesson, and exercises."""
