"""The menu has a few places, and every other page is one card away from them."""

from urllib.parse import urlsplit

from playwright.sync_api import expect

from cfcore.course.assignments.assignment import FOLLOW_UP
from cfcore.web import sitemap
from tests.browser.harness import PHONE, accessibility_faults, settle


def paths(links):
    return {urlsplit(href).path[1:] for href in links.evaluate_all("all => all.map(link => link.href)")}


def test_an_instructor_reaches_every_page_from_five_places(course_server, open_page):
    page = open_page(course_server, "instructor")
    page.goto("/")
    settle(page)
    menu, links = page.get_by_test_id("stTopNavLink"), page.get_by_test_id("stPageLink-NavLink")
    assert paths(menu) == {"", "manage", "gradebook", "people", "teach"}
    found = paths(menu) | paths(links)
    menu.filter(has_text="Teach").click()
    expect(links.filter(has_text="Records")).to_be_visible()
    settle(page)
    assert accessibility_faults(page) == []
    assert set(sitemap.entries()) - found - paths(links) == {"assignments", "progress", FOLLOW_UP}

    links.filter(has_text="Reflections").click()
    links.filter(has_text="arrow_back").click()
    expect(page.get_by_role("heading", name="Teach", level=1)).to_be_visible()


def test_a_student_on_a_phone_has_four_places_and_can_come_back(course_server, open_page):
    page = open_page(course_server, "student", viewport=PHONE, has_touch=True)
    page.goto("/progress")
    page.get_by_test_id("stExpandSidebarButton").tap()
    menu = page.get_by_test_id("stSidebarNavLink")
    expect(menu.filter(has_text="Sign out")).to_be_visible()
    assert paths(menu) == {"", "assignments", "progress", "join", "account", "sign-out"}
    menu.filter(has_text="Join a room").tap()
    expect(page.get_by_label("The code on the screen")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("heading", name="Your progress")).to_be_visible()
