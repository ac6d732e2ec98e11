"""A real server in a process of its own, and checks on what a real browser shows."""

import os
import time
from contextlib import contextmanager, suppress
from unittest import mock
from urllib.parse import urlsplit

import httpx
import sqlalchemy as sa
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import TimeoutError as PlaywrightTimeout

from benchmarks.hall.servers import Service, free_port
from cfcore.course.accounts import sign_ins
from cfcore.course.database.connections import transaction
from cfcore.web.failures import CRASH
from cfcore.web.http import cookies
from tests import warm
from tests.people import make_person

PHONE = {"width": 390, "height": 844}
LAPTOP = {"width": 1280, "height": 900}
PATIENCE = 60_000  # milliseconds; only a test that fails waits this long
_DRAWN_SOON = """async () => {
    const has = (selector) => document.querySelector(selector);
    for (let looks = 0; looks < 100; looks++) {
        await new Promise((resolve) => setTimeout(resolve, 25));
        if (has("[data-testid=stApp][data-test-script-state=notRunning]")
            && has("[data-testid=stMain] [data-testid=stElementContainer]")
            && !has("[data-testid=stSkeleton], [data-stale=true], .cf[aria-busy=true]")) return true;
    }
}"""
_AXE_OPTIONS = {
    "runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"],
    "resultTypes": ["violations"],
    "selectors": False,  # a finding is reported by its HTML
}


class Server(Service):
    """`cflab serve` on a free port. `settings` are environment variables."""

    def __init__(self, folder, *arguments, **settings):
        port = free_port()
        command = [warm.PYTHON, "-m", "cfcore", "serve", "--port", str(port), *arguments]
        settings = {"CFLAB_DATA": str(folder), "CFLAB_DATABASE_URL": "", "CFLAB_PUBLIC_URL": "", **settings}
        super().__init__(command, port, folder, **settings)
        self.spare_tabs = None  # only a server that outlasts its test keeps any

    def start(self):
        super().start()
        try:
            self.wait()
            httpx.get(f"{self.url}/healthz", trust_env=False, verify=False, timeout=60)
        except BaseException:
            self.kill()
            raise
        return self

    def restart(self):
        self.kill()
        self.start()

    @contextmanager
    def database(self):
        """Within this block, the test's own calls to cfcore use this server's data."""
        with mock.patch.dict(os.environ, self.settings):
            yield

    def empty(self):
        """Delete every row. Ids are not used again, so what the server remembers of them matches nothing."""
        with self.database(), transaction() as connection:
            connection.exec_driver_sql("PRAGMA defer_foreign_keys = ON")
            for table in set(sa.inspect(connection).get_table_names()) - {"alembic_version"}:
                connection.execute(sa.table(table).delete())

    def add(self, role="student", name=None, **cells):
        """A new member of this server's course, which is made if need be."""
        with self.database():
            return make_person(role, name, **cells)

    def sign_in(self, context, person):
        with self.database(), transaction() as connection:
            token = sign_ins.start(connection, person)
        context.add_cookies([{"name": cookies.SIGN_IN, "value": token, "url": self.url, "httpOnly": True}])


class Watch:
    """Collects what no page may do: reach for another host, throw, or show a crash."""

    def __init__(self, context):
        self.context = context
        self.faults = []
        context.on("request", self._request)
        context.on("weberror", lambda error: self.faults.append(f"page error: {error.error}"))
        context.on("console", self._console)

    def _request(self, request):
        url = urlsplit(request.url)
        if url.scheme in ("http", "https") and url.hostname not in ("127.0.0.1", "localhost"):
            self.faults.append(f"request to another host: {request.url}")

    def _console(self, message):
        if message.type == "error" and "Content Security Policy" in message.text:
            self.faults.append(message.text)

    def take_faults(self):
        for page in self.context.pages:
            if page.get_by_test_id("stException").or_(page.get_by_text(CRASH)).count():
                self.faults.append(f"exception shown on {page.url}")
        faults, self.faults = self.faults, []
        return faults


def settle(page):
    """Wait until Streamlit has run the page and drawn all of it."""
    deadline = time.monotonic() + PATIENCE / 1000
    while not _is_drawn_soon(page):
        assert time.monotonic() < deadline, f"{page.url} was never drawn"


def _is_drawn_soon(page):
    """`wait_for_function` would load a third of a megabyte of script, and force a frame for each look."""
    try:
        return page.evaluate(_DRAWN_SOON)
    except PlaywrightError as error:
        if "navigat" not in error.message:
            raise
        return False


def pick(box, option, typed=None):
    """Choose from one of Streamlit's lists. A scroll or a redraw closes the list, so it is opened again."""
    for _ in range(10):
        box.hover()
        box.click()
        if typed:
            box.fill(typed)
        with suppress(PlaywrightTimeout):
            option.click(timeout=PATIENCE / 10)
            return
        box.blur()
    raise AssertionError(f"{option} was never offered")


def accessibility_faults(page, within=None):
    """Serious and critical WCAG 2.1 AA findings by axe-core, in the page's own content by default."""
    within = within or ("[data-testid=stMain]" if page.get_by_test_id("stMain").count() else "html")
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    found = page.evaluate(
        "async ([within, options]) => (await axe.run([within], options)).violations", [within, _AXE_OPTIONS]
    )
    return [
        f"{violation['id']}: {node['html'][:200]} ({node['failureSummary']})"
        for violation in found
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]
