"""Rosters: finding their columns, reading their students, and matching those to the course's people."""
