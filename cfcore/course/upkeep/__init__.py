"""What the server puts right by itself, after an outage or a wrong clock."""
