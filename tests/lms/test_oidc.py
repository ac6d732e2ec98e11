from dataclasses import replace

import pytest

from cfcore.course import sign_ins
from cfcore.course.lms import oidc
from cfcore.web import cookies
from tests.lms.mock import CLIENT, key, query_of
from tests.people import make_person

SAM = {"sub": "s-1", "email": "Sam@example.edu", "email_verified": True}


@pytest.fixture
def campus(lms, instructor):
    oidc.configure(instructor, oidc.Provider("Example ID", f"{lms.url}/", CLIENT, "secret"))
    return oidc.provider()


@pytest.fixture
def sam(campus):
    return make_person(email="sam@example.edu", username="sokoro")


@pytest.fixture
def sign_in(lms, campus, browser_for):
    def run(claims=SAM, signer=None, returning=None):
        browser = browser_for()
        asked = query_of(browser.get("/oidc/start", params={"next": "/assignments?id=2"}).headers["location"])
        lms.codes["code"] = asked, lms.id_token(asked["nonce"], claims, signer)
        return (returning or browser).get(
            asked["redirect_uri"], params={"code": "code", "state": asked["state"]}
        )

    return run


def test_someone_on_the_roster_gets_in_and_returns_to_their_page(sign_in, sam, browser_for):
    assert "Sign in with Example ID" in browser_for().get("/sign-in").text
    response = sign_in()
    assert response.headers["location"] == "/assignments?id=2"
    assert sign_ins.signed_in(response.cookies[cookies.SIGN_IN]) == sam


@pytest.mark.parametrize(
    ("claims", "reason"),
    [
        ({"email": "tom@example.edu"}, "nobody on this course"),
        ({"email": "sokoro"}, "nobody on this course"),
        ({"email_verified": False}, "not verified"),
        ({"email_verified": "false"}, "not verified"),
        ({"email_verified": None}, "not verified"),
        ({"email": None}, "did not send"),
        ({"aud": "other"}, "another tool"),
        ({"nonce": "other"}, "does not belong"),
        ({"exp": 1}, "expired"),
    ],
)
def test_a_refusal_says_why(sign_in, sam, claims, reason):
    response = sign_in(SAM | claims)
    assert (response.status_code, reason in response.text) == (403, True)
    assert cookies.SIGN_IN not in response.cookies


def test_a_wrong_key_browser_or_secret_is_refused(sign_in, sam, campus, instructor, browser_for):
    assert "not signed" in sign_in(signer=key("second")).text
    assert "did not keep its cookie" in sign_in(returning=browser_for()).text
    oidc.configure(instructor, replace(campus, client_secret="wrong"))
    assert "invalid_client" in sign_in().text


def test_a_dropped_student_stays_out(sign_in):
    make_person(email="sam@example.edu", active=False)
    assert sign_in().status_code == 403


def test_another_claim_may_come_from_userinfo_if_it_is_about_the_same_person(
    sign_in, sam, campus, lms, instructor
):
    oidc.configure(instructor, replace(campus, claim="netid", field="username"))
    lms.userinfo = {"sub": "someone else", "netid": "sokoro"}
    assert sign_in().status_code == 403
    lms.userinfo["sub"] = SAM["sub"]
    assert sign_in().status_code == 303


def test_bad_settings_are_not_saved(campus, instructor, lms):
    for change, reason in (
        ({"issuer": f"{lms.url}/typo"}, "404"),
        ({"claim": "name"}, "A name"),
        ({"client_id": " "}, "every"),
    ):
        with pytest.raises(ValueError, match=reason):
            oidc.configure(instructor, replace(campus, **change))
    assert oidc.provider() == campus
