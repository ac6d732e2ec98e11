"""A lecture hall for load.py: servers, a course, and students with browsers."""
