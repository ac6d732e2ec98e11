"""Who may open what: every page, route and download, tried on a real server by each kind of visitor."""

import asyncio
import json
import runpy
from types import SimpleNamespace
from unittest import mock

import pytest
from streamlit.proto.Alert_pb2 import Alert

from benchmarks.hall import servers
from benchmarks.hall.browser import Browser
from cfcore.course.accounts import sign_ins
from cfcore.course.accounts.people import update
from cfcore.course.assignments import assignments
from cfcore.course.database import connections
from cfcore.course.records import next_term
from cfcore.course.rooms import rooms, seats
from cfcore.course.work import practice, work_store
from cfcore.documents import shipped
from cfcore.errors import NotAllowed
from cfcore.labs.examples import LABS
from cfcore.web import identity, server, sitemap
from cfcore.web.http import assets, cookies
from cfcore.web.studio.file_store import DOWNLOADS
from tests.assignments import answer, make_assignment
from tests.hosting.conftest import run
from tests.people import make_person

INSTRUCTOR = {"instructor"}
STAFF = {"ta", *INSTRUCTOR}
MEMBERS = {"student", "classmate", *STAFF}
VISITORS = {"guest", *MEMBERS}
ANYONE = {"dropped", *VISITORS}
OWNER = {"student"}

PAGES = {
    "/": VISITORS,
    **{f"/{lab}": VISITORS for lab in LABS},
    "/problem": VISITORS,
    "/progress": VISITORS,
    "/pipeline": VISITORS,
    "/real-data": VISITORS,
    "/discussion": VISITORS,
    "/assignments": MEMBERS,
    "/assignments?id={assignment}": MEMBERS,
    "/teach": STAFF,
    "/rooms": STAFF,
    "/studio": STAFF,
    "/write": STAFF,
    "/marking": STAFF,
    "/manage": STAFF,
    "/manage?id={assignment}": STAFF,
    "/manage?id=new": STAFF,
    "/live": STAFF,
    "/reteach": STAFF,
    "/follow-up": MEMBERS,
    "/gradebook": STAFF,
    "/gradebook?student={person}": STAFF,
    "/reflections": STAFF,
    "/people": STAFF,
    "/lms": INSTRUCTOR,
    "/records": INSTRUCTOR,
}

# Who gets past the door, and the status that they then get. Everyone else must be refused.
ROUTES = {
    "GET /healthz": (ANYONE, 200),
    "GET /assets/{stamp}/{name}": (ANYONE, 200),
    "GET /assets/icons-{stamp}.woff2": (ANYONE, 200),
    "GET /{page}": (ANYONE, 200),
    "GET /sign-in": (ANYONE, 200),
    "POST /sign-in": (ANYONE, 400),
    "GET /sign-out": (MEMBERS, 200),
    "POST /sign-out": (ANYONE, 303),
    "GET /account": (MEMBERS, 200),
    "POST /account": (MEMBERS, 400),
    # These take a token that the server gave out, whoever is signed in.
    "GET /invitation/{token}": (set(), None),
    "POST /invitation/{token}": (set(), None),
    "GET /demo/{token}": (set(), None),
    "GET /lti/launch": (set(), None),
    "POST /lti/launch": (set(), None),
    "GET /oidc/callback": (set(), None),
    # This site sends no mail.
    "GET /forgotten-password": (set(), None),
    "POST /forgotten-password": (set(), None),
    # This course has neither an LMS nor a campus sign-in.
    "GET /lti/login": (set(), None),
    "POST /lti/login": (set(), None),
    "GET /oidc/start": (set(), None),
    "GET /lti/keys": (ANYONE, 200),
    "GET /lti/welcome": (VISITORS, 303),
    "POST /api/pipeline": (VISITORS, 200),
    "GET /api/discussion": (VISITORS, 200),
    "GET /api/work/{work}": (OWNER, 200),
    "GET /api/work/{work}/document": (set(), None),
    "GET /api/work/{practice}/document": (OWNER, 200),
    "GET /api/work/{work}/boxes": (OWNER, 200),
    "GET /api/work/{work}/pictures?step=similarities": (OWNER, 200),
    "GET /api/work/{work}/working?cell=sim(M1,M3)": (set(), None),  # until solutions are released
    "GET /api/work/{work}/needs?cell=sim(M1,M3)": (OWNER, 200),
    "GET /api/work/{practice}/working?cell=sim(M1,M3)": (OWNER, 200),
    "POST /api/work/{work}/check": (OWNER, 200),
    "POST /api/work/{work}/drafts": (OWNER, 200),
    "POST /api/work/{work}/help": (OWNER, 200),
    "POST /api/work/{work}/start-over": (set(), None),
    "POST /api/work/{work}/ask-all": (set(), None),
    "POST /api/work/{work}/another": (set(), None),
    "POST /api/work/{practice}/start-over": (OWNER, 200),
    "POST /api/work/{practice}/ask-all": (OWNER, 200),
    "POST /api/work/{practice}/another": (OWNER, 200),
    "POST /api/work/{work}/guess": (OWNER, 400),
    "POST /api/work/{practice}/guess": (OWNER, 400),
    "GET /api/work/{preview}": ({"ta"}, 200),
    "GET /api/work/{left_behind}": (set(), None),
    "GET /api/assignments/{assignment}": (MEMBERS, 200),
    "GET /api/assignments/{assignment}/clock": (MEMBERS, 200),
    "POST /api/assignments/{assignment}/start": ({"student", "classmate"}, 200),
    "POST /api/documents/preview": (STAFF, 200),
    # This assignment has no written part. tests/documents tries them on one that has.
    "GET /api/marking/{assignment}/{part}": (STAFF, 400),
    "POST /api/marking/{assignment}/{part}/mark": (STAFF, 400),
    "POST /api/marking/{assignment}/{part}/rubric": (STAFF, 400),
    "GET /join": (ANYONE, 200),
    "POST /join": (ANYONE, 200),
    "GET /join/{code}": (VISITORS, 200),
    "POST /join/{code}": (VISITORS, 400),
    "GET /room/{code}": (ANYONE, 200),  # which is empty until its script has asked
    "GET /api/rooms/{code}": (OWNER, 200),
    "POST /api/rooms/{code}/news": (OWNER, 200),
    "POST /api/rooms/{code}/hand": (OWNER, 400),
    "POST /api/rooms/{code}/vote": (OWNER, 400),
    # These take the host's link or the projector's, whoever is signed in.
    "GET /host/{token}": (set(), None),
    "GET /host/{token}/{name}": (set(), None),
    "POST /api/host/{token}": (set(), None),
    "POST /api/host/{token}/{action}": (set(), None),
    "GET /projector/{key}": (set(), None),
    "POST /api/projector/{key}": (set(), None),
    "GET /download/invitations.csv": (STAFF, 200),
    "GET /download/attempts.csv?id={assignment}": (STAFF, 200),
    "GET /download/grades.csv": (STAFF, 200),
    "GET /download/staff-log.csv": (INSTRUCTOR, 200),
    "GET /download/student/{person}": (INSTRUCTOR, 200),
    "GET /download/backup": (INSTRUCTOR, 200),
    "GET /download/next-term?name=Spring&starts={day}": (INSTRUCTOR, 200),
    "GET /studio-files/{token}/{name}": ({"ta"}, 200),
}
SECRET = "Wilhelmina"  # the student's name
FORBIDDEN = [(path, who) for path, allowed in PAGES.items() for who in sorted(ANYONE - allowed)]


def test_the_tables_have_every_page_and_route():
    assert {path.partition("?")[0] for path in PAGES} == {f"/{path}" for path in sitemap.entries()}
    assert set((sitemap.SITE / "pages").glob("*.py")) <= {
        entry.script for entry in sitemap.entries().values()
    }
    served = {f"{how} {route.path_format}" for route in server.routes for how in route.methods - {"HEAD"}}
    assert served <= {route.partition("?")[0] for route in ROUTES}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("access")
    settings = {"CFLAB_DATA": str(folder), "CFLAB_DATABASE_URL": "", "CFLAB_PUBLIC_URL": ""}
    with mock.patch.dict("os.environ", settings):
        people = {role: make_person(role) for role in STAFF}
        people |= {"student": make_person(name=SECRET), "classmate": make_person(), "dropped": make_person()}
        student, assignment = people["student"], make_assignment(closes=())
        mine = answer(student, assignment)
        practised = practice.open_problem(student, "item-cosine", mine.problem)
        room, _ = rooms.open_room(shipped.texts()["discussion"])
        seats.join(room, student, "", "1")
        values = {
            "code": room.code,
            "key": room.code,
            "action": "end",
            "assignment": assignment.id,
            "person": student.id,
            "part": 1,
            "work": mine.id,
            "practice": practised,
            "preview": assignments.open_work(people["ta"], assignment.id),
            "left_behind": answer(people["dropped"], assignment).id,
            "day": next_term.first_day(),
            "stamp": assets.BASE.rpartition("/")[2],
            "name": "lab.js",
            "page": "gradebook",
            "token": DOWNLOADS.keep(people["ta"].id, {"lab.js": SECRET.encode()}),
        }
        # Their sign-in is left alive, so that being dropped is all that stops them.
        with connections.transaction() as connection:
            update(connection, people["dropped"].id, active=False)
    fields = {"code": mine.problem.code, "answers": {"sim(M1,M3)": "0.81"}, "cell": "sim(M1,M3)", "rung": 1}
    fields |= {"wanted": True, "example": False, "text": "", "step": "", "option": ""}
    fields |= {"choices": {}, "shown": {}}
    with servers.app(folder, **settings) as app:
        app.wait()
        site = SimpleNamespace(app=app, people=people, values=values, fields=fields, settings=settings)
        site.first_outcomes = outcomes(site, FORBIDDEN[::-1])
        yield site


def browser_of(site, who):
    browser = Browser(site.app.url)
    browser.cookies[cookies.GUEST] = sign_ins.new_token()
    if who != "guest":
        with mock.patch.dict("os.environ", site.settings), connections.transaction() as connection:
            browser.cookies[cookies.SIGN_IN] = sign_ins.start(connection, site.people[who])
    return browser


async def visit(site, browser, path):
    try:
        elements = await browser.open_session(path.format(**site.values))
    finally:
        browser.close()
    alerts = [element.alert for element in elements if element.HasField("alert")]
    kinds = [element.WhichOneof("type") for element in elements]
    if "exception" in kinds or any(alert.format == Alert.ERROR for alert in alerts):
        return f"broken: {alerts}"
    if not any(alert.icon == ":material/lock:" for alert in alerts):
        return "open"
    bare = set(kinds) <= {"html", "heading", "alert"} and SECRET not in str(elements)
    return "refused" if bare else "refused, but shows something"


def outcomes(site, visits):
    async def all_at_once():
        browsers = [browser_of(site, who) for _, who in visits]
        tabs = (visit(site, browser, path) for browser, (path, _) in zip(browsers, visits, strict=True))
        return dict(zip(visits, await asyncio.wait_for(asyncio.gather(*tabs), 120), strict=True))

    return run(all_at_once())


def test_a_cold_server_refuses_its_very_first_visitors(site):
    """Until a page has been drawn, Streamlit can run a script without the menu."""
    assert site.first_outcomes == dict.fromkeys(FORBIDDEN, "refused")


@pytest.mark.parametrize("path", PAGES)
def test_page(site, path):
    expected = {(path, who): "open" if who in PAGES[path] else "refused" for who in ANYONE}
    assert outcomes(site, list(expected)) == expected


@pytest.mark.parametrize("route", ROUTES)
def test_route(site, route):
    (allowed, status), (method, path) = ROUTES[route], route.format(**site.values).split()
    if "{practice}" in route:  # another route may have started it over, or changed its questions
        with mock.patch.dict("os.environ", site.settings):
            practised = site.people["student"], site.values["practice"]
            practice.ask_all(*practised, False)
            work_store.check(*practised, site.fields["code"], site.fields["answers"])

    async def answer_to(who):
        browser = browser_of(site, who)
        response = await browser.fetch(path, json.dumps(site.fields).encode() if method == "POST" else None)
        browser.close()
        refused = response.status in (403, 404) and SECRET not in response.text
        return "refused" if refused else response.status

    expected = {who: status if who in allowed else "refused" for who in ANYONE}
    assert {who: run(answer_to(who)) for who in ANYONE} == expected


@pytest.mark.parametrize("path", [path for path, who in PAGES.items() if who != VISITORS and "?" not in path])
def test_a_script_run_without_the_menu_checks_for_itself(site, path):
    for who in ANYONE - PAGES[path]:
        streamlit = SimpleNamespace(context=browser_of(site, who), session_state={})
        with (
            mock.patch.dict("os.environ", site.settings),
            mock.patch.object(identity, "st", streamlit),
            pytest.raises(NotAllowed),
        ):
            runpy.run_path(sitemap.entries()[path[1:]].script)
