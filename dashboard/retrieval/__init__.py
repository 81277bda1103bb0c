"""The parts of the retrieval page. `results` and `figures` serve the command and the report too."""
