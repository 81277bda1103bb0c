"""Files, folders and zips, and their bytes as text, JSON, XML, YAML or photos."""
