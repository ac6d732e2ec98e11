"""Problems in the database, stored whole under a digest of their content."""

import json
from collections.abc import Iterable

import sqlalchemy as sa

from cfcore.course.database.connections import insert_new, now, reading, upsert
from cfcore.course.database.schema.work import problems, works
from cfcore.documents.one_box import stored_problem
from cfcore.errors import InputError
from cfcore.memory import SHARES, Memory
from cfcore.sheet.problem import Problem

_CONTENT = sa.select(problems.c.content).where(problems.c.digest == sa.bindparam("digest"))
_BATCH = 500
_PARSED = 40
"""A problem takes up to this many times the room of its text."""
loaded = Memory[tuple[Problem, int]](SHARES["problems"], lambda entry: _PARSED * entry[1])


def as_stored(problem: Problem) -> str:
    return json.dumps(problem.to_dict(), separators=(",", ":"))


def store(connection: sa.Connection, problem: Problem, shared: bool = False) -> str:
    """Keep a problem, and give its digest. A link can open only a shared one."""
    if shared:
        insert = upsert(connection, problems).values(**_row(problem), shared_at=now())
        connection.execute(insert.on_conflict_do_update(index_elements=["digest"], set_={"shared_at": now()}))
    else:
        store_all(connection, [problem])
    return problem.digest


def store_all(connection: sa.Connection, unshared: Iterable[Problem]) -> None:
    insert_new(connection, problems, *map(_row, unshared))


def _row(problem: Problem) -> dict[str, str]:
    return {"digest": problem.digest, "content": as_stored(problem)}


def load(digest: str) -> Problem:
    """A stored problem. It is cached, since content never changes under its digest."""
    if found := loaded.get(digest):
        return found[0]
    with reading() as connection:
        content = connection.execute(_CONTENT, {"digest": digest}).scalar_one()
    return loaded.keep(digest, (stored_problem(json.loads(content)), len(content)))[0]


def load_many(digests: Iterable[str]) -> dict[str, Problem]:
    """A whole class's problems, read past the cache so that those in use stay in it."""
    wanted = list(set(digests))
    found: dict[str, Problem] = {}
    with reading() as connection:
        for start in range(0, len(wanted), _BATCH):
            query = sa.select(problems).where(problems.c.digest.in_(wanted[start : start + _BATCH]))
            found |= {
                row.digest: stored_problem(json.loads(row.content)) for row in connection.execute(query)
            }
    return found


def load_shared(digest: str) -> Problem:
    """The problem behind a practice link. An assigned one never is, even if someone has shared its double."""
    assigned = sa.exists().where(works.c.problem == digest, works.c.assignment_id.is_not(None))
    shared = (problems.c.digest == digest) & problems.c.shared_at.is_not(None)
    query = sa.select(problems.c.digest).where(shared, ~assigned)
    with reading() as connection:
        if not digest.isalnum() or connection.scalar(query) is None:
            raise InputError("That link names no problem here. It may have been cut short, or have expired.")
    return load(digest)
