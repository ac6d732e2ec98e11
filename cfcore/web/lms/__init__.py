"""The parts of the LMS page."""
