"""Campus sign-in by OpenID Connect. It lets in people who are on the roster, and adds nobody."""

from dataclasses import dataclass, fields, replace
from functools import lru_cache
from typing import Any

import sqlalchemy as sa
from authlib.integrations.base_client import OAuthError
from authlib.integrations.requests_client import OAuth2Session

from cfcore.course import course
from cfcore.course.accounts import audit, people
from cfcore.course.accounts.people import Person
from cfcore.course.database.connections import insert_new, now, reading, transaction
from cfcore.course.database.schema.lms import oidc_provider, oidc_users
from cfcore.course.lms import handshakes, links, registration, remote, waiting
from cfcore.course.lms.handshakes import Handshake
from cfcore.errors import InputError, NotAllowed

CALLBACK_PATH = "/oidc/callback"
ROSTER_FIELDS = {"email": "email", "username": "username", "student_id": "student id"}
_DISCOVERY = "/.well-known/openid-configuration"
_ENDPOINTS = ("authorization_endpoint", "token_endpoint", "jwks_uri")
# People choose these for themselves, so they prove nothing.
_SELF_CHOSEN = ("name", "given_name", "family_name", "middle_name", "nickname")
_ENTRA = "Microsoft Entra ID never sends it: there, use the claim “preferred_username”."


@dataclass(frozen=True)
class Provider:
    label: str  # as in "Sign in with ..."
    issuer: str
    client_id: str
    client_secret: str
    claim: str = "email"
    field: str = "email"  # the roster's cell that the claim must equal


def provider() -> Provider | None:
    with reading() as connection:
        row = connection.execute(
            sa.select(*(oidc_provider.c[field.name] for field in fields(Provider)))
        ).first()
    return Provider(*row) if row else None


def configure(actor: Person, given: Provider | None, *, verifies_emails: bool = False) -> None:
    """Check a provider's details against the provider and save them, or turn campus sign-in off.

    An empty secret keeps the saved one. With `verifies_emails`, the instructor knows that the provider
    sends `email_verified` without listing it.
    """
    actor.require("instructor")
    before = provider()
    given = given and _checked(given, before, verifies_emails)
    with transaction() as connection:
        course.lock(connection)
        if provider() != before:
            raise InputError("Someone else has just changed these settings, so nothing was saved. Try again.")
        # A provider may know one person by a different key for each client.
        if not (before and given and (before.issuer, before.client_id) == (given.issuer, given.client_id)):
            connection.execute(oidc_users.delete())
        connection.execute(oidc_provider.delete())
        if given:
            connection.execute(oidc_provider.insert(), {"id": 1, **vars(given)})
        audit.log(connection, actor, "Set up campus sign-in" if given else "Turned off campus sign-in")


def _checked(given: Provider, saved: Provider | None, verifies_emails: bool) -> Provider:
    given = Provider(*(value.strip() for value in vars(given).values()))
    if saved and saved.issuer == given.issuer:  # the saved secret is never sent to a different provider
        given = replace(given, client_secret=given.client_secret or saved.client_secret)
    if not all(vars(given).values()) or given.field not in ROSTER_FIELDS:
        raise InputError("Fill in every box.")
    if given.claim in _SELF_CHOSEN:
        raise InputError("A name does not identify anyone. Choose a claim that the campus controls.")
    _discover.cache_clear()
    metadata = _metadata(remote.checked_url(given.issuer, "The issuer").removesuffix(_DISCOVERY))
    listed = metadata.get("claims_supported")
    if given.claim == "email" and listed and "email_verified" not in listed and not verifies_emails:
        raise InputError(
            "This provider does not list “email_verified” among its claims, so everyone would be refused. "
            f"{_ENTRA} If your provider sends “email_verified” anyway, tick the box that says so."
        )
    return replace(given, issuer=metadata["issuer"])


def start(callback: str, target: str) -> tuple[Handshake, str]:
    """A new handshake, and where to send the browser with it."""
    campus = _configured()
    endpoint = _metadata(campus.issuer)["authorization_endpoint"]
    handshake = handshakes.begin(target)
    url, _ = _client(campus, callback).create_authorization_url(
        endpoint, state=handshake.state, nonce=handshake.nonce, code_verifier=handshake.verifier
    )
    return handshake, url


def identify(callback: str, handshake: Handshake, code: str) -> Person:
    """The member whom the provider vouches for."""
    campus = _configured()
    claims = _claims(campus, callback, handshake, code)
    value = claims.get(campus.claim)
    if not isinstance(value, str | int) or value == "":
        raise NotAllowed(
            f"The campus sign-in did not send “{campus.claim}”. The instructor can ask for it, "
            f"or choose one that it does send: {', '.join(sorted(claims))}."
        )
    if campus.claim == "email" and claims.get("email_verified") not in (True, "true"):
        raise NotAllowed(
            f"The campus sign-in has not verified the address {value} with “email_verified”. "
            f"The instructor can match on another claim, one that the campus controls. {_ENTRA}"
        )
    with reading() as connection:
        found = people.known_as(connection, str(value), [campus.field])
    if len(found) != 1:
        how_many = "more than one person" if found else "nobody"
        raise NotAllowed(
            f"You signed in as {value}, but {how_many} on this course's roster "
            f"has that {ROSTER_FIELDS[campus.field]}. The instructor can put that right on the People page."
        )
    _check_owner(found[0], campus, str(claims["sub"]))
    return found[0]


def _check_owner(person: Person, campus: Provider, subject: str) -> None:
    """Refuse an account that somebody else may be able to open as well."""
    platform = registration.platform()
    typed_in_the_lms = platform is not None and campus.field in platform.editable_identifiers
    with transaction() as connection:
        course.lock(connection)
        if typed_in_the_lms and campus.field in links.unconfirmed_cells(connection, person):
            waiting.hold_details(connection, person)
            refusal = (
                f"The account with your {ROSTER_FIELDS[campus.field]} took it from an LMS profile, which "
                "proves nothing. The course staff have been asked to confirm it, on CF Lab's People page. "
                "Until then, open CF Lab from the LMS."
            )
        else:
            insert_new(connection, oidc_users, {"person_id": person.id, "subject": subject})
            owner = sa.select(oidc_users.c.subject).where(oidc_users.c.person_id == person.id)
            if connection.scalar(owner) == subject:
                return
            refusal = (
                "Another campus account has signed in as this person before. "
                "If the CF Lab account is yours, ask the course staff to reset it on the People page."
            )
    raise NotAllowed(refusal)


def _claims(campus: Provider, callback: str, handshake: Handshake, code: str) -> dict[str, Any]:
    metadata = _metadata(campus.issuer)
    with _client(campus, callback) as client, remote.reaching(metadata["token_endpoint"]):
        try:
            token = client.fetch_token(
                metadata["token_endpoint"], code=code, code_verifier=handshake.verifier
            )
        except OAuthError as error:
            raise NotAllowed(
                f"The campus sign-in refused this server ({error.error}). "
                "The instructor should check the client id, the secret and the redirect address."
            ) from None
    claims = handshakes.verified_claims(
        token.get("id_token", ""),
        handshake.nonce,
        issuer=campus.issuer,
        client_id=campus.client_id,
        keys_url=metadata["jwks_uri"],
        algorithms=("RS256", "PS256", "ES256"),
    )
    wanted = {campus.claim, "email_verified"} if campus.claim == "email" else {campus.claim}
    if wanted <= claims.keys() or "userinfo_endpoint" not in metadata:
        return claims
    bearer = {"Authorization": f"Bearer {token.get('access_token')}"}
    details = remote.json_of(
        remote.request("GET", metadata["userinfo_endpoint"], headers=bearer), "your details"
    )
    # An address and the word that it is verified must come from one source.
    return details if details.get("sub") == claims["sub"] and campus.claim in details else claims


def _configured() -> Provider:
    if (campus := provider()) is None:
        raise NotAllowed("Campus sign-in is not set up for this course.")
    return campus


def _client(campus: Provider, callback: str) -> Any:
    methods = _metadata(campus.issuer).get("token_endpoint_auth_methods_supported", ["client_secret_basic"])
    return OAuth2Session(
        campus.client_id,
        campus.client_secret,
        token_endpoint_auth_method="client_secret_basic"
        if "client_secret_basic" in methods
        else "client_secret_post",
        scope="openid email profile",
        redirect_uri=callback,
        code_challenge_method="S256",
        default_timeout=remote.TIMEOUT,
    )


def _metadata(issuer: str) -> dict[str, Any]:
    return _discover(issuer.rstrip("/"), now().hour)


@lru_cache(maxsize=2)
def _discover(issuer: str, _hour: int) -> dict[str, Any]:
    metadata = remote.json_of(remote.request("GET", issuer + _DISCOVERY), "the provider's settings")
    if str(metadata.get("issuer")).rstrip("/") != issuer:
        raise InputError(f"The provider calls itself “{metadata.get('issuer')}”. Give that as the issuer.")
    for endpoint in _ENDPOINTS:
        remote.checked_url(str(metadata.get(endpoint)), f"The provider's {endpoint}")
    return metadata
