"""The parts of the classification page. `results` and `figures` serve the command and the report too."""
