"""A server and a browser, shared between tests. Each test has an empty database and new visitors."""

import shutil
from contextlib import suppress

import pytest
from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import LocatorAssertions, expect, sync_playwright

from tests.browser.harness import LAPTOP, PATIENCE, Server, settle
from tests.browser.tabs import SpareTabs, Tab
from tests.conftest import unavailable
from tests.people import make_course

# The shell draws pages alike, and spends no CPU on a window and its toolbars for each visitor.
CHROMIUMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
V8_FLAGS = (
    "--no-turbofan --no-maglev",  # no page lives long enough to repay the optimising compilers
    "--no-script-streaming --no-flush-bytecode",  # a tab's next page uses what its last page compiled
    "--initial-old-space-size=300",  # megabytes; below that, no full collection of garbage
)
FLAGS = ["--disable-background-networking", "--v8-cache-options=none", f"--js-flags={' '.join(V8_FLAGS)}"]

expect.set_options(timeout=PATIENCE)
_to_be_visible = LocatorAssertions.to_be_visible


def _to_be_visible_cheaply(self, **options):
    """Each time `expect` misses an element it describes the whole page, in case that was its last look."""
    if not options:
        with suppress(PlaywrightError):
            return self._sync(self._impl_obj._actual_locator.wait_for(PATIENCE, "visible"))
    return _to_be_visible(self, **(options or {"timeout": 1000}))


LocatorAssertions.to_be_visible = _to_be_visible_cheaply


@pytest.fixture(scope="session")
def browser():
    program = next(filter(None, map(shutil.which, CHROMIUMS)), None)
    if not program:
        unavailable("there is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture(scope="session")
def shared_server(browser, tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("shared")).start()
    running.spare_tabs = SpareTabs()
    yield running
    running.kill()


@pytest.fixture
def server(shared_server, data_folder):
    """The shared server, emptied, so with no course. The test's calls to cfcore use its database."""
    with shared_server.database():
        shared_server.empty()
        yield shared_server


@pytest.fixture
def course_server(server):
    """The shared server, with a course that has nobody in it yet."""
    make_course()
    return server


@pytest.fixture
def new_server(browser, data_folder):
    """Starts a server on the test's own data folder. That takes seconds: use it for settings, or to kill."""
    started = []

    def start(*arguments, **settings):
        started.append(Server(data_folder, *arguments, **settings).start())
        return started[-1]

    yield start
    for running in started:
        running.kill()


@pytest.fixture
def open_page(browser):
    """`open_page(server, who)` is a tab with no cookies, storage or history, where `goto("/path")` works.

    `who` is a Person, the name of a role, or None for a guest. Options go to Playwright's `new_context`.
    """
    opened = []

    def open_(server, who=None, viewport=LAPTOP, color_scheme="light", **options):
        spare = server.spare_tabs
        tab = (spare and spare.take(options)) or Tab(browser, server.url, options)
        opened.append((tab, spare))
        tab.show(viewport, color_scheme)
        if who:
            server.sign_in(tab.page.context, server.add(who) if isinstance(who, str) else who)
        return tab.page

    yield open_
    faults = [fault for tab, _ in opened for fault in tab.watch.take_faults()]
    for tab, spare in opened:
        if spare:
            spare.keep(tab)
        else:
            tab.page.context.close()
    assert faults == []


@pytest.fixture
def page(server, open_page):
    """A guest's tab on the shared server with no course."""
    return open_page(server)


@pytest.fixture
def visit(course_server, open_page):
    """`visit(who, path)` is a new visitor's tab, on a page that has been drawn."""

    def open_at(who, path, **options):
        page = open_page(course_server, who, **options)
        page.goto(path)
        settle(page)
        return page

    return open_at
