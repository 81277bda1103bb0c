"""The Boxscore dashboard, its figures, reports and command line."""
