"""How this course and an LMS know each other: the platform's details, its courses, and our key."""

import json
import re
from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

import sqlalchemy as sa
from joserfc.jwk import RSAKey

from cfcore.course.accounts import audit
from cfcore.course.accounts.people import Person
from cfcore.course.database.connections import insert_new, reading, transaction, upsert
from cfcore.course.database.schema.lms import lti_contexts, lti_key, lti_platform, lti_users
from cfcore.course.lms import remote
from cfcore.errors import InputError, NotAllowed

SPEC = "https://purl.imsglobal.org/spec/"
SCORE_SCOPE = f"{SPEC}lti-ags/scope/score"
MEMBERS_SCOPE = f"{SPEC}lti-nrps/scope/contextmembership.readonly"
LOGIN_PATH, LAUNCH_PATH, KEYS_PATH = "/lti/login", "/lti/launch", "/lti/keys"
MOODLE_NEEDS = (
    "Moodle will not fetch our keys from a private address, or from a port other than 80 or 443, "
    "unless its admin allows that under Security → HTTP security."
)


@dataclass(frozen=True)
class Platform:
    issuer: str
    client_id: str
    authorize_url: str
    keys_url: str
    token_url: str
    token_audience: str = ""  # the token URL, unless the LMS says otherwise

    @property
    def is_canvas(self) -> bool:
        return bool(re.fullmatch(r"https://canvas(\.beta|\.test)?\.instructure\.com", self.issuer))

    @property
    def editable_identifiers(self) -> tuple[str, ...]:
        """What users may be able to type into their own profile. In Moodle that includes the ID number."""
        return ("email",) if self.is_canvas else ("email", "student_id")


@dataclass(frozen=True)
class Context:
    """A course in the LMS that may launch this one."""

    id: int
    deployment: str
    lms_key: str
    title: str
    members_url: str  # empty until a launch has told us


def canvas(client_id: str) -> Platform:
    paths = ("api/lti/authorize_redirect", "api/lti/security/jwks", "login/oauth2/token")
    urls = (f"https://sso.canvaslms.com/{path}" for path in paths)
    return Platform("https://canvas.instructure.com", client_id, *urls)


def moodle(site: str, client_id: str) -> Platform:
    site = site.strip().rstrip("/")
    return Platform(site, client_id, *(f"{site}/mod/lti/{name}.php" for name in ("auth", "certs", "token")))


def platform() -> Platform | None:
    with reading() as connection:
        row = connection.execute(
            sa.select(*(lti_platform.c[field.name] for field in fields(Platform)))
        ).first()
    return Platform(*row) if row else None


def configured() -> Platform:
    if (found := platform()) is None:
        raise NotAllowed(
            "This course is not connected to an LMS. The instructor can do that on its LMS page."
        )
    return found


def configure(actor: Person, given: Platform | None) -> None:
    """Save the platform's details, or disconnect. Another issuer's users and courses are forgotten."""
    actor.require("instructor")
    if given:
        given = Platform(*(value.strip() for value in vars(given).values()))
        if not given.client_id:
            raise InputError("Give the client id that the LMS made for CF Lab.")
        if not given.issuer:
            raise InputError("Give the LMS's issuer, which Moodle calls its Platform ID.")
        for name, url in (
            ("sign-in", given.authorize_url),
            ("keys", given.keys_url),
            ("token", given.token_url),
        ):
            remote.checked_url(url, f"The LMS's {name} address")
    with transaction() as connection:
        before = platform()
        if before and (not given or given.issuer != before.issuer):
            connection.execute(lti_contexts.delete())
            connection.execute(lti_users.delete())
        connection.execute(lti_platform.delete())
        if given:
            connection.execute(lti_platform.insert(), {"id": 1, **vars(given)})
        audit.log(
            connection,
            actor,
            "Connected an LMS" if given else "Disconnected the LMS",
            given.issuer if given else "",
        )


def contexts() -> list[Context]:
    with reading() as connection:
        return [
            Context(*row) for row in connection.execute(lti_contexts.select().order_by(lti_contexts.c.id))
        ]


def bind(actor: Person, deployment: str, lms_key: str, title: str) -> None:
    """Let one of the LMS's courses launch this one. Its teachers become TAs here."""
    actor.require("instructor")
    row = {
        "deployment": deployment.strip(),
        "lms_key": lms_key.strip(),
        "title": title.strip() or lms_key.strip(),
    }
    if not all(0 < len(value) <= 255 for value in row.values()):
        raise InputError("Give the deployment id and the course's context id, each of up to 255 characters.")
    with transaction() as connection:
        configured()
        new = upsert(connection, lti_contexts).values(members_url="", **row)
        connection.execute(new.on_conflict_do_update(index_elements=["deployment", "lms_key"], set_=row))
        audit.log(connection, actor, "Allowed an LMS course", row["title"])


def unbind(actor: Person, context: Context) -> None:
    actor.require("instructor")
    with transaction() as connection:
        connection.execute(lti_contexts.delete().where(lti_contexts.c.id == context.id))
        audit.log(connection, actor, "Removed an LMS course", context.title)


def tool_key() -> RSAKey:
    """The key that signs our requests. It is in the database, so that all replicas have the same one."""
    query = sa.select(lti_key.c.private_jwk)
    with reading() as connection:
        stored = connection.scalar(query)
    if stored is None:
        made = RSAKey.generate_key(2048, {"alg": "RS256", "use": "sig"}, auto_kid=True).as_dict(private=True)
        with transaction() as connection:
            insert_new(connection, lti_key, {"id": 1, "private_jwk": made})
            stored = connection.execute(query).scalar_one()
    return _imported(json.dumps(stored))


@lru_cache(maxsize=1)
def _imported(private_jwk: str) -> RSAKey:
    """Our key. It is cached, since checking it is slow and anyone may ask for its public half."""
    return RSAKey.import_key(json.loads(private_jwk))


def assignment_url(base_url: str, assignment_id: int) -> str:
    return f"{base_url}{LAUNCH_PATH}?assignment={assignment_id}"


def canvas_json(base_url: str, course_name: str) -> dict[str, Any]:
    """What a Canvas admin pastes to make the developer key."""
    launch = {"message_type": "LtiResourceLinkRequest", "target_link_uri": base_url + LAUNCH_PATH}
    return {
        "title": f"CF Lab: {course_name}",
        "description": "Collaborative filtering, worked by hand and checked.",
        "oidc_initiation_url": base_url + LOGIN_PATH,
        "target_link_uri": base_url + LAUNCH_PATH,
        "public_jwk_url": base_url + KEYS_PATH,
        "scopes": [SCORE_SCOPE, MEMBERS_SCOPE],
        # A Canvas gradebook file has these and no email.
        "custom_fields": {"lms_id": "$Canvas.user.id", "username": "$Canvas.user.loginId"},
        "extensions": [
            {
                "platform": "canvas.instructure.com",
                "domain": urlsplit(base_url).netloc,
                "privacy_level": "public",
                "settings": {
                    "placements": [
                        {
                            "placement": "course_navigation",
                            "text": "CF Lab",
                            "windowTarget": "_blank",
                            **launch,
                        },
                    ]
                },
            }
        ],
    }
