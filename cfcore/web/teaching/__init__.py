"""The parts of the pages on which assignments are set, done and marked."""
