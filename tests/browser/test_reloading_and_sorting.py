"""A reload keeps a form's unsaved typing, and a click on a heading sorts a long table."""

from playwright.sync_api import expect

from cfcore.course.assignments import assignments
from cfcore.course.marks import gradebook
from cfcore.course.roster import membership
from cfcore.course.roster.reading import Entry
from tests.assignments import make_assignment
from tests.browser.harness import settle

BACK = "What you typed here earlier is back"


def test_a_new_assignment_outlasts_a_reload_in_its_own_tab(course_server, open_page):
    page = open_page(course_server, "ta")
    page.goto("/manage?id=new")
    page.get_by_text("One random problem").click()
    drawn = page.get_by_text("asks for").inner_text()
    page.get_by_label("Title").fill("Midterm")
    page.get_by_label("Due", exact=True).fill("2099-03-02 17:00")  # and the box is never left
    expect(page.get_by_text("Mon 2 Mar 2099")).to_be_visible()
    settle(page)

    other = page.context.new_page()
    other.goto("/manage?id=new")
    expect(other.get_by_label("Title")).to_have_value("")
    page.reload()
    expect(page.get_by_text(BACK)).to_be_visible()
    expect(page.get_by_text("asks for")).to_have_text(drawn)
    page.get_by_role("link", name="All assignments").click()
    page.get_by_role("button", name="New assignment").click()
    expect(page.get_by_label("Title")).to_have_value("Midterm")
    page.get_by_role("button", name="Publish").dblclick()
    page.get_by_role("button", name="New assignment").click()
    expect(page.get_by_label("Title")).to_have_value("")
    with course_server.database():
        assert [each.due_at.year for each in assignments.listed() if each.title == "Midterm"] == [2099]


def test_an_edit_is_back_after_a_reload_and_can_be_discarded(course_server, open_page):
    with course_server.database():
        stored = make_assignment(title="Quiz")
    page = open_page(course_server, "ta")
    page.goto(f"/manage?id={stored.id}")
    page.get_by_label("Due", exact=True).fill("soon")
    expect(page.get_by_text("Not a date and time")).to_be_visible()
    settle(page)
    page.reload()
    expect(page.get_by_label("Due", exact=True)).to_have_value("soon")
    page.get_by_role("button", name="Discard it").click()
    expect(page.get_by_text(BACK)).to_be_hidden()
    expect(page.get_by_label("Due", exact=True)).not_to_have_value("soon")


def test_a_short_form_is_back_for_its_own_author_and_still_notices_a_colleague(course_server, open_page):
    author, student = course_server.add("instructor"), course_server.add(name="Quinn")
    page = open_page(course_server, author)
    page.goto(f"/people?person={student.id}")
    name = page.get_by_role("textbox", name="Name", exact=True)
    name.fill("Mine")
    page.get_by_role("button", name="Make a new link").click()
    expect(page.get_by_text("Send this link")).to_be_visible()
    settle(page)

    membership.edit(None, student.id, "student", Entry(name="Theirs", email=student.email))
    course_server.sign_in(page.context, course_server.add("instructor"))
    page.reload()
    expect(name).to_have_value("Theirs")
    course_server.sign_in(page.context, author)
    page.reload()
    expect(name).to_have_value("Mine")
    name.press("Enter")
    expect(page.get_by_text("Name: now “Theirs”")).to_be_visible()
    name.press("Enter")
    expect(page.get_by_text(BACK)).to_be_hidden()
    assert gradebook.student(student.id).name == "Mine"

    # The second click of a double click comes after the page is drawn again.
    page.get_by_role("button", name="Drop from the course").click()
    page.get_by_role("button", name="Restore").dispatch_event("click", {"detail": 2})
    name.fill("Gone")
    name.press("Enter")
    expect(page.get_by_role("rowheader", name="Gone")).to_be_visible()
    assert not gradebook.student(student.id).active


def test_a_heading_sorts_numbers_by_value_and_keeps_the_keyboard(course_server, open_page):
    for name, section in (("Ann", "Lab 10"), ("Bo", "Lab 9"), ("Cy", "lab 2")):
        course_server.add(name=f"{name} Sorted", section=section)
    page = open_page(course_server, "ta")
    page.goto("/people")
    names = page.get_by_role("rowheader", name="Sorted")
    settle(page)
    page.get_by_role("button", name="Section").click()
    expect(names).to_have_text(["Cy Sorted", "Bo Sorted", "Ann Sorted"])
    expect(page.locator("[aria-sort=ascending] button")).to_be_focused()
    page.keyboard.press("Enter")
    expect(names).to_have_text(["Ann Sorted", "Bo Sorted", "Cy Sorted"])
