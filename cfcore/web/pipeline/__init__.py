"""The pipeline page: the lecture as something to play with."""
