"""Simulated students: an oracle that shares no code or formulas with the engine."""

from tests.students.habits import EXACT, Habit, honest_habits
from tests.students.mistakes import MISTAKES, Mistake
from tests.students.student import Student

__all__ = ["EXACT", "MISTAKES", "Habit", "Mistake", "Student", "honest_habits"]
