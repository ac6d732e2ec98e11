"""People, their work, and the course around it."""
