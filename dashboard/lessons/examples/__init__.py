"""One module a lesson: its data, its `CONTROLS`, and `draw`, which takes their values by key."""
