"""Reading typed answers, accepted ranges and verdicts."""
