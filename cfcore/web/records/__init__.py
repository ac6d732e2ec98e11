"""The parts of the Records page, and the grade files that the gradebook offers."""
