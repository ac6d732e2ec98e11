"""The course, its people, and how they sign in."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

Instant = sa.DateTime(timezone=True)


def _person(name: str = "person_id", ondelete: str = "CASCADE") -> sa.Column[int]:
    key = sa.ForeignKey("people.id", ondelete=ondelete)
    return sa.Column(name, sa.Integer, key, nullable=ondelete == "SET NULL", index=True)


def upgrade() -> None:
    op.create_table(
        "course",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("time_zone", sa.Text, nullable=False),
        sa.Column("created_at", Instant, nullable=False),
    )
    cells = ("email", "username", "student_id", "lms_id", "sortable_name", "first_name", "last_name")
    op.create_table(
        "people",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("role", sa.Text, nullable=False, index=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("section", sa.Text, nullable=False, server_default=""),
        sa.Column("active", sa.Boolean, nullable=False, server_default=sa.true()),
        *(sa.Column(cell, sa.Text, nullable=False, server_default="") for cell in cells),
        sa.Column("password_hash", sa.Text),
        sa.Column("guest_token", sa.Text, unique=True),
        sa.Column("created_at", Instant, nullable=False),
        sa.Column("seen_at", Instant),
        sqlite_autoincrement=True,
    )
    for table in ("sign_ins", "invitations"):
        op.create_table(
            table,
            sa.Column("token", sa.Text, primary_key=True),
            _person(),
            sa.Column("expires_at", Instant, nullable=False),
        )
    op.create_table(
        "password_tries",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("account", sa.Text, nullable=False, index=True),
        sa.Column("address", sa.Text, nullable=False, index=True),
        sa.Column("at", Instant, nullable=False),
    )
    op.create_table(
        "staff_log",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("at", Instant, nullable=False),
        _person("actor_id", "SET NULL"),
        sa.Column("actor_name", sa.Text, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("detail", sa.Text, nullable=False),
        _person("subject_id", "SET NULL"),
    )
