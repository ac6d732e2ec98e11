"""The lab page: one component that draws a piece of work, and talks to plain routes."""
