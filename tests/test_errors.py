"""People see bad input and refusals. A fault of ours gets an apology, and its traceback goes to the log."""

import sys
from functools import partial
from runpy import run_path
from unittest.mock import Mock

import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient
from streamlit.testing.v1 import AppTest

from cfcore import cli, hosting
from cfcore.course.assignments import issuing_ahead
from cfcore.course.database import connections
from cfcore.course.lms import remote
from cfcore.course.work import reflections
from cfcore.errors import InputError
from cfcore.sheet import sheet
from cfcore.web import failures, identity, server
from cfcore.web.http import cookies
from cfcore.web.sitemap import SITE
from cfcore.web.studio import job_button
from tests.assignments import make_assignment
from tests.people import make_person

ADVICE = InputError("Give a shorter text.")
BUG = ValueError("zip() argument 2 is shorter than argument 1")
FROM_THE_SYSTEM = PermissionError(13, "Permission denied", "/srv/private")
each_error = pytest.mark.parametrize("error", [ADVICE, BUG, FROM_THE_SYSTEM, PermissionError("no number")])


def assert_told(shown, error, caplog):
    if error is ADVICE:
        assert shown == str(ADVICE) and "Traceback" not in caplog.text
    else:
        assert shown == failures.CRASH and "Traceback" in caplog.text and str(error) in caplog.text


def page(draw):
    """Draw as the app does, whose `on_script_error` gets whatever a page lets through."""
    from cfcore.web import failures

    try:
        draw()
    except Exception as error:
        failures.show(error)


@each_error
def test_a_route(error, monkeypatch, caplog):
    monkeypatch.setattr(reflections, "open_works", Mock(side_effect=error))
    app = Starlette(routes=server.routes, exception_handlers=failures.handlers)
    client = TestClient(app, raise_server_exceptions=False, cookies={cookies.GUEST: "a guest"})
    response = client.get("/api/discussion")
    assert response.status_code == (400 if error is ADVICE else 500)
    assert_told(response.json()["error"], error, caplog)


@each_error
def test_a_form_on_a_page(error, monkeypatch, caplog):
    ta = make_person("ta")
    monkeypatch.setattr(identity, "holder_of", lambda _: ta)
    monkeypatch.setattr(reflections, "set_prompts", Mock(side_effect=error))
    draw = partial(run_path, str(SITE / "pages/reflections.py"))
    app = AppTest.from_function(page, args=(draw,), default_timeout=60).run()
    next(button for button in app.button if button.label == "Save the prompts").click().run()
    assert_told(app.error[0].value, error, caplog)


@pytest.mark.parametrize("error", [ADVICE, BUG])
def test_a_job_in_a_worker(error, caplog):
    code = f"from cfcore.errors import InputError; raise {error!r}"
    app = AppTest.from_function(page, args=(partial(job_button.result_of, "job", exec, code),))
    app.default_timeout = 60
    app.session_state["_studio-job-pressed"] = True
    if not app.run().error:
        app.session_state[f"{job_button.RUNNING}job"][1].future.exception(60)
        app.run()
    assert_told(app.error[0].value, error, caplog)


def test_drawing_ahead_passes_over_bad_settings_but_hides_no_fault(monkeypatch):
    make_assignment(None), make_person()
    monkeypatch.setattr(issuing_ahead, "hand_out", issue := Mock(side_effect=[ADVICE, BUG]))
    issuing_ahead.issue_ahead()
    assert issue.call_count == 1
    with pytest.raises(ValueError, match="zip"):
        issuing_ahead.issue_ahead()


@pytest.mark.parametrize(
    ("error", "line"),
    [
        (ADVICE, "cflab: Give a shorter text."),
        (FROM_THE_SYSTEM, "cflab: /srv/private: Permission denied."),
        (BUG, "cflab: Sorry, something went wrong on our side."),
    ],
)
def test_a_command(error, line, monkeypatch, caplog):
    monkeypatch.setattr(sheet, "solve", Mock(side_effect=error))
    monkeypatch.setattr(sys, "argv", ["cflab", "solve", "item-cosine"])
    with pytest.raises(SystemExit) as ended:
        cli.main()
    assert ended.value.code.startswith(line)
    assert ("Traceback" in caplog.text) == (error is BUG)


def test_addresses_that_a_library_cannot_read_get_a_clear_message(monkeypatch):
    for address in ("https://[lms.example", "https://lms..example"):
        with pytest.raises(InputError, match="The issuer is not"):
            remote.checked_url(address, "The issuer")
    for address in ("postgresql://host:port/cflab", "cflab.db"):
        with pytest.raises(InputError, match="CFLAB_DATABASE_URL"):
            connections.open_engine(address)
    monkeypatch.setenv("CFLAB_PUBLIC_URL", "https://[cf.example")
    with pytest.raises(InputError, match="CFLAB_PUBLIC_URL"):
        hosting.public_url()
