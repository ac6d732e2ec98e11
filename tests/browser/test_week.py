"""A week of a course, from an empty folder to a restored backup, by the commands and the pages alone."""

import csv
import json
import os
import subprocess
from pathlib import Path
from urllib.parse import urlsplit
from zipfile import ZipFile

from playwright.sync_api import expect

from tests import warm
from tests.browser.harness import PHONE, Server, accessibility_faults, pick, settle
from tests.browser.lab import answer, box, field

PASSWORD = "correct horse battery"
CANVAS = Path(__file__).parents[1] / "cases" / "rosters" / "canvas_gradebook.csv"


def cflab_course(*arguments, **settings):
    command = [warm.PYTHON, "-m", "cfcore", "course", *map(str, arguments), "--json"]
    return json.loads(subprocess.check_output(command, env=os.environ | settings))


def claim(page, link):
    page.goto(urlsplit(link).path)
    page.get_by_label("New password").fill(PASSWORD)
    page.get_by_label("Type it again").fill(PASSWORD)
    page.get_by_role("button", name="Save and sign in").click()
    settle(page)


def go(page, *names):
    """By the menu, and then by a card if there is a second name."""
    for place, name in zip(("stHeader", "stMain"), names, strict=False):
        page.get_by_test_id(place).get_by_role("link", name=name).click()
    expect(page.get_by_role("heading", name=name, level=1)).to_be_visible()
    settle(page)


def fill(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")
    settle(page)


def choose(page, label, option):
    pick(page.get_by_role("combobox", name=label), page.get_by_role("option", name=option), option)


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("link", name=name).click()
    return download.value.path()


def rows_in(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_a_whole_week(new_server, open_page, tmp_path):
    # Set up.
    course = ("--name", "Networks", "--time-zone", "America/Los_Angeles", "--email", "ada@example.edu")
    link = cflab_course("init", *course)["link"]
    server = new_server()
    ada = open_page(server)
    claim(ada, link)

    # Import.
    go(ada, "People")
    ada.get_by_role("tab", name="Import a roster").click()
    ada.locator("input[type=file]").set_input_files(CANVAS)
    expect(ada.get_by_text("8 added")).to_be_visible()
    ada.get_by_role("button", name="Apply these changes").click()
    expect(ada.get_by_text("Roster imported")).to_be_visible()
    ada.get_by_role("tab", name="Everyone").click()
    links = {row["Username"]: row["Link"] for row in rows_in(downloaded(ada, "Invitation links"))}

    # Assign.
    go(ada, "Set assignments")
    ada.get_by_role("button", name="New assignment").click()
    fill(ada, "Title", "Lab 1")
    ada.get_by_text("A lab's own example").click()
    expect(ada.get_by_text("Students may have practised")).to_be_visible()
    fill(ada, "Points", "7")
    ada.get_by_role("button", name="Publish").click()
    expect(ada.get_by_text("0 of 8 have answered")).to_be_visible()

    # Answer: one of seven boxes right, and one a little out.
    zoe = open_page(server, viewport=PHONE)
    claim(zoe, links["zmarchand"])
    zoe.get_by_role("button", name="See your assignments").click()
    zoe.get_by_test_id("stMain").get_by_role("link", name="Lab 1").click()
    answer(zoe, "sim(M1,M3)", "0.81", "correct")
    answer(zoe, "sim(M1,M5)", "0.72", "wrong")

    # Extend.
    go(ada, "Gradebook")
    choose(ada, "One student's history", "Marchand")
    ada.get_by_role("tab", name="Extend").click()
    ada.get_by_label("Extra attempts for each box").fill("2")
    ada.get_by_label("Their due date").fill("2099-03-01 17:00")
    ada.get_by_role("button", name="Save the extension").click()
    expect(ada.get_by_text("Extended, extra attempts")).to_be_visible()

    # Regrade.
    go(ada, "Set assignments")
    ada.get_by_role("link", name="Edit").click()
    fill(ada, "Tolerance", "0.06")
    ada.get_by_role("button", name="Save", exact=True).click()
    expect(ada.get_by_text("1 mark would change")).to_be_visible()
    ada.get_by_role("button", name="Confirm").click()
    expect(ada.get_by_text("Regraded.")).to_be_visible()

    # Export, both afresh and into Canvas's own file, where the column is out of 10.
    go(ada, "Gradebook")
    points = {row["SIS User ID"]: row["Lab 1"] for row in rows_in(downloaded(ada, "Grades of 8 students"))}
    assert (points["0041207"], points["0041315"]) == ("2.00", "")
    ada.get_by_text("Fill in your own download").click()
    ada.locator("input[type=file]").set_input_files(CANVAS)
    expect(ada.get_by_text("so it is scaled")).to_be_visible()
    settle(ada)
    filled = rows_in(downloaded(ada, "Grades of 8 students"))
    assert [row["Lab 1 (90211)"] for row in filled if row["ID"] == "7101"] == ["2.86"]

    # Back up, and then lose a student for good.
    go(ada, "Teach", "Records")
    assert accessibility_faults(ada) == []
    ada.get_by_role("tab", name="Backup").click()
    backup = downloaded(ada, "A backup")
    ada.get_by_role("tab", name="Next term").click()
    ada.get_by_label("Its name").fill("Networks again")
    ada.get_by_role("button", name="Show its dates").click()
    with ZipFile(downloaded(ada, "Networks again")) as next_term:
        assert json.loads(next_term.read("manifest.json"))["course"] == "Networks again"
    ada.get_by_role("tab", name="One student").click()
    choose(ada, "Student", "Marchand")
    assert json.loads(downloaded(ada, "Their data").read_bytes())["standings"][0]["points"] == 2
    ada.get_by_text("Erase this student").click()
    ada.get_by_label("to confirm").fill("zmarchand")
    ada.get_by_role("button", name="Erase for good").click()
    expect(ada.get_by_text("The student has been erased")).to_be_visible()
    assert cflab_course("log", "Marchand") == []

    # Restore, on another server.
    assert cflab_course("restore", backup, CFLAB_DATA=str(tmp_path))["students"] == 8
    restored = Server(tmp_path).start()
    try:
        zoe = open_page(restored)
        zoe.goto("/sign-in?next=/assignments")
        zoe.get_by_label("Email, username or student id").fill("0041207")
        zoe.get_by_label("Password", exact=True).fill(PASSWORD)
        zoe.keyboard.press("Enter")
        expect(zoe.get_by_text("2 of 7")).to_be_visible()
        zoe.get_by_test_id("stMain").get_by_role("link", name="Lab 1").click()
        expect(box(zoe, "sim(M1,M5)")).to_have_value("0.72")
        expect(field(zoe, "sim(M1,M5)")).to_have_attribute("data-status", "correct")
    finally:
        restored.kill()
