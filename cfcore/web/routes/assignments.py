"""What assignments need done in the background."""

from cfcore.course.assignments import issuing_ahead

chores = [(1, issuing_ahead.issue_ahead)]
