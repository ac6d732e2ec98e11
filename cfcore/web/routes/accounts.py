"""Signing in and out, invitations, and changing a password."""

from anyio import CapacityLimiter
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from cfcore.course import course
from cfcore.course.accounts import invitations, passwords, sign_ins
from cfcore.course.accounts.people import MEMBERS, ROLE_NAMES, STAFF
from cfcore.course.database.connections import reading, transaction
from cfcore.course.lms import oidc
from cfcore.course.mail import smtp
from cfcore.errors import InputError, NotAllowed
from cfcore.web.http import cookies
from cfcore.web.http.responses import download, plain_page, sign_in_url
from cfcore.web.http.senders import person_of
from cfcore.web.http.sign_in_forms import Form, local_path, signed_in, with_form

# A class that signs in together queues here, which bounds Argon2's memory and leaves time for checks.
_HASHING = CapacityLimiter(2)


def sign_in_page(request: Request, form: Form, error: str = "", status: int = 200) -> Response:
    if (current := course.current()) is None:
        raise NotAllowed("No course is set up here, so there is no need to sign in.")
    if cookies.are_blocked(request):
        return _no_cookies(sign_in_url(local_path(form.get("next", "/"))))
    campus = oidc.provider()
    return plain_page(
        "sign_in.html",
        status,
        title="Sign in",
        course=current,
        error=error,
        login=form.get("login", ""),
        next=local_path(form.get("next", "/")),
        campus=campus and campus.label,
        mail=smtp.is_on(),
    )


def sign_in(request: Request, form: Form) -> Response:
    if cookies.are_blocked(request):
        return sign_in_page(request, form)
    lasting = "stay" in form
    try:
        token = passwords.sign_in(
            form.get("login", ""),
            form.get("password", ""),
            _address(request),
            sign_ins.LONG_STAY if lasting else sign_ins.SHORT_STAY,
        )
    except InputError as error:
        return sign_in_page(request, form, str(error), 429 if isinstance(error, passwords.Throttled) else 400)
    return signed_in(request, token, form.get("next", "/"), lasting)


def sign_out(request: Request, form: Form) -> Response:
    if token := request.cookies.get(cookies.SIGN_IN):
        everywhere = sign_ins.signed_in(token) if "everywhere" in form else None
        with transaction() as connection:
            sign_ins.end(connection, token)
            if everywhere:
                sign_ins.end_all(connection, everywhere.id)
    response = RedirectResponse("/", 303)
    cookies.drop(response, cookies.SIGN_IN)
    return response


def invitation_page(request: Request, error: str = "") -> Response:
    """Ask for a password. Looking does not use the link up, since mail scanners open links too."""
    with reading() as connection:
        person = invitations.invited(connection, request.path_params["token"])
    status = 400 if error else 200
    title = "Choose your password"
    return plain_page(
        "invitation.html", status, title=title, course=course.current(), person=person, error=error
    )


def claim(request: Request, form: Form) -> Response:
    if cookies.are_blocked(request):
        return _no_cookies(request.scope["path"])
    try:
        token = passwords.claim(request.path_params["token"], _new_password(form))
    except InputError as error:
        return invitation_page(request, str(error))
    return signed_in(request, token)


def account_page(request: Request, error: str = "") -> Response:
    person = person_of(request).require(*MEMBERS)
    return plain_page(
        "account.html",
        400 if error else 200,
        title="Your account",
        course=course.current(),
        person=person,
        role=ROLE_NAMES[person.role],
        has_password=passwords.has_password(person),
        changed="changed" in request.query_params and not error,
        error=error,
    )


def change_password(request: Request, form: Form) -> Response:
    person = person_of(request).require(*MEMBERS)
    try:
        token = passwords.change(person, form.get("current", ""), _new_password(form), _address(request))
    except InputError as error:
        return account_page(request, str(error))
    return signed_in(request, token, "/account?changed")


def mail_merge(request: Request) -> Response:
    staff = person_of(request).require(*STAFF)
    section = request.query_params.get("section", "")
    return download(invitations.mail_merge(staff, cookies.base_url(request), section), "invitations.csv")


def _no_cookies(target: str) -> Response:
    return plain_page("no_cookies.html", 400, title="You cannot sign in here", target=target)


def _new_password(form: Form) -> str:
    if form.get("password", "") != form.get("again", ""):
        raise InputError("The two passwords differ. Type them again.")
    return form.get("password", "")


def _address(request: Request) -> str:
    return request.client.host if request.client else ""


routes = [
    Route("/sign-in", with_form(sign_in_page)),
    Route("/sign-in", with_form(sign_in, _HASHING), methods=["POST"]),
    Route("/sign-out", account_page),
    Route("/sign-out", with_form(sign_out), methods=["POST"]),
    Route("/invitation/{token}", invitation_page),
    Route("/invitation/{token}", with_form(claim, _HASHING), methods=["POST"]),
    Route("/account", account_page),
    Route("/account", with_form(change_password, _HASHING), methods=["POST"]),
    Route("/download/invitations.csv", mail_merge),
]
