"""The course that `cflab serve --demo` shows."""
