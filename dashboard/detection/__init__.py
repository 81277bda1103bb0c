"""The parts of the detection pages."""
