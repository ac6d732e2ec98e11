"""The class discussion: its prompts, and each person's unmarked reflection."""

from importlib.resources import files

import sqlalchemy as sa

from cfcore.course.database import now, reading, transaction, upsert
from cfcore.course.schema.work import reflections

LONGEST = 20_000


def prompts() -> list[str]:
    return files(__package__).joinpath("prompts.txt").read_text(encoding="utf-8").splitlines()


def read(person_id: int) -> str:
    with reading() as connection:
        return (
            connection.scalar(sa.select(reflections.c.text).where(reflections.c.person_id == person_id)) or ""
        )


def save(person_id: int, text: str) -> None:
    if len(text) > LONGEST:
        raise ValueError(f"A reflection can have up to {LONGEST:,} characters, and this has {len(text):,}.")
    with transaction() as connection:
        _write(connection, person_id, text)


def adopt(connection: sa.Connection, guest_id: int, person_id: int) -> None:
    """Keep what was written as a guest after anything written under the account."""
    if as_guest := read(guest_id):
        _write(connection, person_id, "\n\n".join(filter(None, dict.fromkeys([read(person_id), as_guest]))))


def _write(connection: sa.Connection, person_id: int, text: str) -> None:
    saved = {"text": text, "saved_at": now()}
    insert = upsert(connection, reflections).values(person_id=person_id, **saved)
    connection.execute(insert.on_conflict_do_update(index_elements=["person_id"], set_=saved))
