"""A staff form saves what was typed, or says why not and keeps the typing."""

from dataclasses import replace

from playwright.sync_api import expect

from cfcore.course.assignments import assignments, dates
from cfcore.course.database.connections import now
from cfcore.course.marks import gradebook, regrade_requests, regrades
from cfcore.course.roster import membership
from cfcore.course.roster.reading import Entry
from cfcore.course.work import reflections
from tests.assignments import DAY, answer, make_assignment, opened
from tests.browser.harness import pick, settle
from tests.browser.test_teaching import SIM, audit, press
from tests.people import make_person


def box(page, label):
    return page.get_by_role("textbox", name=label)


def says(page, text):
    expect(page.get_by_text(text)).to_be_visible()


def change(assignment, **settings):
    someone = make_person("instructor")
    regrades.apply(someone, regrades.preview(someone, replace(assignments.get(assignment.id), **settings)))


def test_a_new_assignment_refuses_each_bad_value_and_keeps_it(visit):
    page = visit(make_person("ta"), "/manage?id=new")
    bad = {"Due": "2097-02-30 17:00", "Opens": "2097-02-01", "Points": "1500", "Tolerance": "2"}
    bad["Breakdown costs"] = "150"
    for label, text in {"Title": "Strict", **bad}.items():
        box(page, label).fill(text)
    press(page, "Publish")
    for label, text in bad.items():
        says(page, f"“{text}” will not do")
        expect(box(page, label)).to_have_value(text)
    audit(page)
    assert "Strict" not in [each.title for each in assignments.listed(drafts=True)]

    good = ["28 Feb 2097 5pm", "2097-02-01 09:00", "12,5", ".02", "40%"]
    for label, text in zip(bad, good, strict=True):
        box(page, label).fill(text)
    press(page, "Publish")
    says(page, "Published.")
    (made,) = [each for each in assignments.listed() if each.title == "Strict"]
    assert dates.calendar().when(made.due_at) == "Thu 28 Feb 2097, 17:00 PST"
    assert (made.points, made.tolerance, made.help_costs) == (12.5, 0.02, (0, 0.4, 1))
    page.get_by_role("button", name="New assignment").click()
    expect(box(page, "Title")).to_have_value("")


def test_two_people_edit_one_assignment(visit):
    assignment = make_assignment(title="Shared desk", points=10, closes=())
    page = visit(make_person("instructor"), f"/manage?id={assignment.id}")
    change(assignment, points=20, attempts=5)
    box(page, "Points").fill("30")
    press(page, "Save")
    says(page, "Points: now “20”")
    expect(box(page, "Points")).to_have_value("30")
    assert assignments.get(assignment.id).points == 20
    press(page, "Save")
    says(page, "Someone else changed “Attempts for each box” meanwhile")
    assert assignments.get(assignment.id) == replace(assignment, points=30, attempts=5)

    # After a visit to another page the typing is back, and the other boxes show what is stored by then.
    edit = page.locator(f'a[href*="manage?id={assignment.id}"]')
    edit.click()
    box(page, "Points").fill("99")
    page.keyboard.press("Enter")
    settle(page)
    page.get_by_role("link", name="All assignments").click()
    says(page, "New assignment")
    change(assignment, title="Renamed")
    edit.click()
    expect(box(page, "Title")).to_have_value("Renamed")
    expect(box(page, "Points")).to_have_value("99")
    press(page, "Discard it")
    expect(box(page, "Points")).to_have_value("30")


def test_an_override_is_what_was_typed(visit):
    assignment, student, ta = make_assignment(points=14, closes=()), make_person(), make_person("ta")
    page = visit(ta, f"/gradebook?student={student.id}&id={assignment.id}")
    press(page, "Override", "tab")
    answer(student, assignment, {SIM: "0.81"})
    box(page, "Points, out of").fill("12.5")
    box(page, "Reason").fill("Excused")
    press(page, "Override the mark")
    says(page, "is now 12.5 of 14")
    assert gradebook.standing(assignment.id, student).points == 12.5

    box(page, "Points, out of").fill("-3")
    press(page, "Override the mark")
    says(page, "from 0 to 28")
    gradebook.override(make_person("instructor"), assignment.id, student.id, 4, "Copied")
    press(page, "Remove the override")
    says(page, "now “Copied”")
    assert gradebook.standing(assignment.id, student).points == 4
    press(page, "Remove the override")
    expect(page.get_by_role("heading", name="2 of 14 points")).to_be_visible()
    expect(box(page, "Points, out of")).to_have_value("")


def test_a_reply_moves_the_mark_that_was_seen_and_later_answers_count(visit):
    assignment, student, ta = make_assignment(closes=()), make_person(), make_person("ta")
    regrade_requests.ask(student, assignment.id, "My paper was right.")
    page = visit(ta, f"/gradebook?student={student.id}&id={assignment.id}")
    box(page, "Your reply").fill("Agreed.")
    box(page, "New mark").fill("3")
    answer(student, assignment, {SIM: "0.81"})
    press(page, "Send the reply")
    says(page, "Their mark: now “1”")
    press(page, "Send the reply")
    expect(page.get_by_role("heading", name="3 of 7 points")).to_be_visible()
    expect(box(page, "Your reply")).to_have_count(0)
    answer(student, assignment)
    assert gradebook.standing(assignment.id, student).points == 7

    regrade_requests.ask(student, assignment.id, "Thanks. One more thing.")
    page.reload()
    box(page, "Your reply").fill("A long reply.")
    regrade_requests.answer(ta, regrade_requests.of_student(student, assignment.id)[-1].id, "No.")
    press(page, "Send the reply")
    says(page, "answered this request already")
    expect(box(page, "Your reply")).to_have_value("A long reply.")


def test_an_extension_is_refused_unless_it_helps_and_says_what_the_class_loses(visit):
    assignment = make_assignment(due_at=now() - 3 * DAY, closes=())
    student, classmate, ta = make_person(), make_person(), make_person("ta")
    page = visit(ta, f"/gradebook?student={student.id}&id={assignment.id}")
    press(page, "Extend", "tab")
    press(page, "Save the extension")
    says(page, "no box was changed")
    for due, extra, reason in [
        ("2097-02-30 17:00", "0", "Give a date that exists"),
        ("2097-02-03 17:00", "500", "whole number from 0 to 100"),
        (f"{now() - 2 * DAY:%Y-%m-%d} 23:59", "0", "has passed"),
    ]:
        box(page, "Their due date").fill(due)
        box(page, "Extra attempts").fill(extra)
        press(page, "Save the extension")
        says(page, reason)
        expect(box(page, "Their due date")).to_have_value(due)
    assert gradebook.standing(assignment.id, student).extended_until is None

    box(page, "Their due date").fill("2097-02-03 17:00")
    press(page, "Save the extension")
    says(page, "has until Sun 3 Feb 2097, 17:00")
    assert opened(classmate, assignment).rules.solutions and not opened(student, assignment).rules.closed

    page.goto(f"/gradebook?student={classmate.id}&id={assignment.id}")
    press(page, "Extend", "tab")
    says(page, "the whole class loses its solutions")
    box(page, "Their due date").fill("2097-02-04 17:00")
    page.get_by_text("give them a new problem", exact=False).first.click()
    press(page, "Save the extension")
    says(page, "The class cannot read the solutions until then")
    press(page, "Remove the extension")
    says(page, "The extension is removed")
    assert opened(classmate, assignment).rules.solutions


def test_people_the_course_prompts_and_next_term_follow_the_same_rule(visit):
    instructor, student = make_person("instructor"), make_person(name="Quinn Abara")
    page = visit(instructor, "/people")
    pick(page.get_by_role("combobox", name="Person"), page.get_by_role("option", name="Abara"), "Abara")
    box(page, "Sections").fill("Lab Q")
    membership.edit(None, student.id, "student", Entry(email="new@example.edu", section="Lab Z"))
    press(page, "Save changes")
    says(page, "Sections: now “Lab Z”")
    press(page, "Save changes")
    expect(box(page, "Email")).to_have_value("new@example.edu")
    saved = gradebook.student(student.id)
    assert (saved.section, saved.email) == ("Lab Q", "new@example.edu")

    before = dates.calendar()
    press(page, "Course", "tab")
    box(page, "Course name").fill("Mine")
    membership.rename_course(instructor, before.name, "Europe/Paris")
    press(page, "Save")
    says(page, "Someone else changed “Time zone”")
    assert vars(dates.calendar()) == {"name": "Mine", "time_zone": "Europe/Paris"}
    membership.rename_course(instructor, before.name, before.time_zone)

    page.goto("/reflections")
    press(page, "Prompts", "tab")
    box(page, "one a line").fill("Mine?")
    reflections.set_prompts(instructor, "Theirs?")
    press(page, "Save the prompts")
    says(page, "now “Theirs?”")
    press(page, "Save the prompts")
    says(page, "has the new prompts")
    assert reflections.prompts() == ["Mine?"]
    settle(page)
    box(page, "one a line").fill("  Mine?\n")  # saving this changes nothing that is stored
    press(page, "Save the prompts")
    expect(box(page, "one a line")).to_have_value("Mine?")

    make_assignment(closes=())
    page.goto("/records")
    press(page, "Next term", "tab")
    box(page, "first assignment opens").fill("2097-02-30")
    press(page, "Show its dates")
    says(page, "Give a date that exists")


def test_projector_mode_lasts_in_this_browser_until_it_is_switched_off(visit):
    ta, student = make_person("ta"), make_person(name="Wanda Wall")
    assignment = make_assignment(attempts=1, closes=())
    answer(student, assignment, {SIM: "0.96"})
    address = f"/live?id={assignment.id}"
    page = visit(ta, address)
    says(page, "Wanda Wall")
    page.get_by_text("Projector mode").click()
    expect(page.get_by_text("Wanda Wall")).to_have_count(0)

    def shows_no_names(tab):
        says(tab, "Commonest mistakes")
        settle(tab)
        expect(tab.get_by_label("Projector mode")).to_be_checked()
        assert "Wanda" not in tab.content()

    page.get_by_test_id("stHeader").get_by_role("link", name="Set assignments").click()
    says(page, "See this list as students do")
    page.go_back()
    shows_no_names(page)
    page.reload()
    shows_no_names(page)
    second = page.context.new_page()
    second.goto(address)
    shows_no_names(second)
    says(visit(ta, address), "Wanda Wall")  # their phone
    second.get_by_text("Projector mode").click()
    says(second, "Wanda Wall")
    page.reload()
    says(page, "Wanda Wall")
