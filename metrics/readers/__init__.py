"""From files, folders, zips and values in memory to checked columns. `metrics.project` is the way in."""
