"""Simulated students: an oracle that shares no code or formulas with the engine."""

from tests.students.habits import EXACT, Habit, honest_habits
from tests.students.student import Student

__all__ = ["EXACT", "Habit", "Student", "honest_habits"]
