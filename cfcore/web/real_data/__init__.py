"""The parts of the real-ratings page."""
