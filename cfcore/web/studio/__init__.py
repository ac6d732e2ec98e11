"""The parts of the studio, where staff make problems and mark papers."""
