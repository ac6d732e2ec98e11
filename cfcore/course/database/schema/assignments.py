"""Assignments, and where each student stands on them."""

import sqlalchemy as sa

from cfcore.course.database.metadata import UTCDateTime, metadata

# `cfcore.course.assignments.assignment.Assignment` explains the columns.
assignments = sa.Table(
    "assignments",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("opens_at", UTCDateTime, nullable=False),
    sa.Column("due_at", UTCDateTime, nullable=False),
    sa.Column("method", sa.JSON, nullable=False),
    sa.Column("options", sa.JSON, nullable=False),
    sa.Column("problem", sa.ForeignKey("problems.digest"), index=True),
    sa.Column("instructions", sa.Text, nullable=False),
    sa.Column("points", sa.Double, nullable=False),
    sa.Column("tolerance", sa.Double, nullable=False),
    sa.Column("attempts", sa.Integer),
    sa.Column("help", sa.Integer, nullable=False),
    sa.Column("help_costs", sa.JSON, nullable=False),
    sa.Column("late_until", UTCDateTime),
    sa.Column("late_worth", sa.Double, nullable=False),
    sa.Column("solutions", sa.Boolean, nullable=False),
    sa.Column("solutions_at", UTCDateTime),
    sa.Column("closes", sa.JSON, nullable=False),
    sa.Column("published", sa.Boolean, nullable=False),
    sa.Column("text", sa.Text, nullable=False, server_default=""),
    sa.Column("exam", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("minutes", sa.Integer),
    sa.Column("sections", sa.JSON, nullable=False, server_default="{}"),
    # For queries, where sections have dates of their own.
    sa.Column("first_opens_at", UTCDateTime),
    sa.Column("last_ends_at", UTCDateTime),
    # What befell an exam. `Terms` explains them.
    sa.Column("marks_out_at", UTCDateTime),
    sa.Column("served_at", UTCDateTime),  # when a server was last known to be up
    sa.Column("down_from", UTCDateTime),
    sa.Column("down_until", UTCDateTime),
    sqlite_autoincrement=True,  # an LMS may still link to a deleted one
)

# A student with no row is missing. Staff previews have none.
standings = sa.Table(
    "standings",
    metadata,
    sa.Column("assignment_id", sa.ForeignKey("assignments.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("person_id", sa.ForeignKey("people.id", ondelete="CASCADE"), primary_key=True, index=True),
    sa.Column("points", sa.Double),  # after lateness and any override; null is missing, not zero
    sa.Column("changed_at", UTCDateTime),  # when `points` last changed
    sa.Column("submitted_at", UTCDateTime),  # the check that last added to the mark, or else the first
    # These four are shares of the assignment's points.
    sa.Column("earned", sa.Double),
    sa.Column("override", sa.Double),
    sa.Column("kept", sa.Double, nullable=False, server_default="0"),  # from a problem since replaced
    sa.Column("adjustment", sa.Double, nullable=False, server_default="0"),  # added by a regrade reply
    sa.Column("cleared_at", UTCDateTime),  # when a problem was last replaced without keeping its mark
    sa.Column("reason", sa.Text, nullable=False, server_default=""),  # for the override
    sa.Column("extended_until", UTCDateTime),
    sa.Column("extra_attempts", sa.Integer, nullable=False, server_default="0"),
    sa.Column("started_at", UTCDateTime),  # when their time limit began to run
    sa.Column("extra_minutes", sa.Integer, nullable=False, server_default="0"),
    # While a mark waits for an exam's "close" or for "staff", `points` is null unless it is overridden.
    sa.Column("waiting", sa.Text, nullable=False, server_default="", index=True),
    sa.Index(None, "assignment_id", "extended_until"),
)

rubric_items = sa.Table(
    "rubric_items",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column(
        "assignment_id", sa.ForeignKey("assignments.id", ondelete="CASCADE"), nullable=False, index=True
    ),
    sa.Column("part", sa.Text, nullable=False),
    sa.Column("label", sa.Text, nullable=False),
    # Of the part's points, so that it follows a change in them.
    sa.Column("share", sa.Double, nullable=False),
    sqlite_autoincrement=True,  # an open marking page may still name a deleted one
)

regrade_requests = sa.Table(
    "regrade_requests",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("assignment_id", sa.ForeignKey("assignments.id", ondelete="CASCADE"), nullable=False),
    sa.Column("person_id", sa.ForeignKey("people.id", ondelete="CASCADE"), nullable=False, index=True),
    sa.Column("message", sa.Text, nullable=False),
    sa.Column("asked_at", UTCDateTime, nullable=False),
    sa.Column("reply", sa.Text, nullable=False, server_default=""),
    sa.Column("answered_at", UTCDateTime),
)

# With no row, the discussion has its usual prompts.
discussion = sa.Table(
    "discussion",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),  # always 1
    sa.Column("prompts", sa.Text, nullable=False),  # one a line
)
